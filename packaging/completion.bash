# shellcheck shell=bash
# Completion for toporank. The commands, flags and values come from the program's own help.

_toporank() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices='' i
  set -- "${1/#\~/$HOME}"
  for ((i = 2; i < COMP_CWORD; i++)); do
    [ "${COMP_WORDS[i]}" = -- ] || continue
    # The rest is the launcher's, which bash-completion completes as a command of its own.
    if declare -F _command_offset >/dev/null; then _command_offset $((i + 1)); fi
    return
  done
  if [ "$COMP_CWORD" = 1 ]; then
    choices="$("$1" --help | sed -n '/^subcommands:/I,/^$/s/^  \([a-z][a-z]*\) .*/\1/p') --help --version"
  elif [[ $word = -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help | grep -E '^ {2,10}-' | grep -oE '(^| |,)--[a-z-]+' | tr -d ,)
  elif [[ $previous = --* ]]; then
    # A flag's choices are the list that ends its help.
    choices=$("$1" "${COMP_WORDS[1]}" --help | tr -s '\n ' '  ' | sed 's/ --\?[a-z]/\n&/g' |
      grep -m1 -e "^ $previous " | grep -oE '[a-z_-]+(, [a-z_-]+)+(]| *$| [A-Z])' | tail -1 | tr -d ',]A-Z')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _toporank toporank
