// The compiled half of fmt. Linking libfmt would clash with a program that brings another version,
// and fmt's header-only mode makes every file here four times slower to compile.
#include <fmt/format-inl.h>

// Releases differ in which of the two holds locale_ref.
using namespace fmt;
using namespace fmt::detail;

// The templates that format.h only declares.
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> detail::thousands_sep_impl<char>(locale_ref);
template char detail::decimal_point_impl<char>(locale_ref);
#if FMT_VERSION < 110100
template void detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
#endif
