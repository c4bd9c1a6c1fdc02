#include <fmt/ranges.h>

#include "formats/graph_file.hpp"
#include "formats/slots.hpp"
#include "support.hpp"

namespace toporank {
namespace {

using Reader = std::function<GraphFile(const TextFile&)>;

GraphFile table(const TextFile& file) { return read_table(file, TableKind::either); }
GraphFile dense(const TextFile& file) { return read_table(file, TableKind::dense); }
GraphFile reversed(const TextFile& file) { return read_table(file, TableKind::dense_reversed); }
GraphFile prof(const TextFile& file) { return read_monitoring({file}); }

std::string matrix(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n" + body;
}

std::string with_line_ends(const std::string& text, const std::string& end) {
  std::string result;
  for (const char c : text) result += c == '\n' ? end : std::string(1, c);
  return result;
}

TEST(GraphFormats, AllGiveTheSameGraph) {
  const std::vector<std::pair<Reader, std::string>> files{
      {read_matrix_market,
       matrix("coordinate integer symmetric", "% c\n3 3 3\n2 1 5\n\n3 2 7\n3 3 9\n")},
      {read_matrix_market, matrix("coordinate real general", "3 3 3\n1 2 2.0\n2 1 3e0\n2 3 +7\n")},
      {read_matrix_market,
       "My title\n%%matrixmarket MATRIX Array Real General\n3 3\n0\n5\n0\n0\n0\n7\n0\n0\n0\n"},
      {read_matrix_market, matrix("array integer symmetric", "3 3\n0\n5\n0\n0\n7\n0\n")},
      {read_metis, "% c\n3 2 1\n2 5\n1 5 3 7\n% c\n2 7\n\n"},
      {read_metis, "3 2 111 2\n1 4 4 2 5\n1 4 4 1 5 3 7\n1 4 4 2 7\n"},
      {read_scotch, "0\n3 4\n1 010\n1 5 2\n2 5 1 7 3\n1 7 2\n"},
      {read_scotch, "0 3 4 0 111\n30 9 1 7 20\n10 9 1 5 20\n20 9 2 5 10 7 30\n"},
      {read_metis, "3 2 1\n+2\t5.0\n1 5  003 7\n2 0000000000000000007\n"},
      {table, "0,1,5\n1,2,7\n"},
      {table, "src,dst,bytes\n0,1,5\n 1, 2, 3\n1 ,2,4,\n"},
      {table, "src dst bytes\n0 1 5\n  1  2 3  \n1\t2 4\n"},
      {table, "src,dst,bytes\n0,1,5\n1,2,7\n"},
      {table, "Traffic of run 3\n\n\"Bytes Sent\";\"To\";\"From\";\n5;1;0;\n;;;\n7,0;2;1;\n"},
      {table, "sep=;\nsource_rank;messages;dest_rank;bytes\n0;9;1;5\n1;9;2;7\n"},
      {table, ",source,target,weight\n0,0,1,5\n1,1,2,7\n"},
      {table, "# dst src bytes\n1.0e+00 0.0e+00 5.0e+00\n2.0e+00 1.0e+00 7.0e+00\n"},
      {table, "sender\treceiver\tvolume\tnote\n0\t1\t5\t\n1\t2\t7\t\"a, b\"\n"},
      {table, ",0,1,2\n0,0,5,0\n1,0,0,7\n2,0,0,0\n"},
      {table, ",a,b,c\na,0,5,0\nb,0,0,7\nc,0,0,0\n"},
      {table, ",0.0,1.0,2.0\n0.0,0,5,0\n1.0,0,0,7\n2.0,0,0,0\n"},
      {table, "| src | dst | bytes |\n|---|---|--:|\n| 0 | 1 | 5 |\n| 1 | 2 | 7 |\n"},
      {table, "src,dst,count,nbytes\n0,1,90,5\n1,2,1,7\n"},
      {table, "Traffic,2026-03-04,12\nsrc,dst,bytes\n0,1,5\n1,2,7\n"},
      {table, ",r2,r0,r1\nr1,7,0,0\nr2,0,0,0\nr0,0,0,5\n"},
      {table,
       "Rank 0 sent\n\nSource\tTarget\tBytes\n0\t1\t5\n\nRank 1 "
       "sent\n\nSource\tTarget\tBytes\n1\t2\t7\n"},
      {[](const TextFile& file) { return read_table(file, TableKind::either, "Y,1,z"); },
       "x,y,w,z\n1,0,9,5\n2,1,9,7\n"},
      {dense, "0,1,2\n0,5,0\n0,0,7\n0,0,0\n"},
      {dense, "0 2 0 \n3 0 7 \n0 0 0 \n"},
      {reversed, "0,0,0\n0,0,7\n0,5,0\n"},
      {prof,
       "# POINT TO POINT\nE\t0\t1\t2 bytes\t1 msgs sent\t0,1\nI\t0\t1\t3 bytes\t1 msgs sent\n# "
       "COLLECTIVES\n"
       "C\t0\t1\t3 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1,2\n"
       "# POINT TO POINT\n# OSC\nS\t1\t2\t4 bytes\t1 msgs sent\nR\t1\t2\t3 bytes\t1 msgs sent\n# "
       "COLLECTIVES\n"
       "# POINT TO POINT\n# COLLECTIVES\n"},
  };
  for (const auto& [read, text] : files) {
    for (const std::string& saved :
         {text, "\xEF\xBB\xBF" + with_line_ends(text, "\r\n"), with_line_ends(text, "\r")}) {
      SCOPED_TRACE(saved);
      const GraphFile file = read({"f", saved});
      EXPECT_EQ(file.graph.vertex_count(), 3);
      EXPECT_EQ(edges_of(file.graph), (EdgeList{{0, 1, 5}, {1, 2, 7}}));
      EXPECT_EQ(file.unit, 1);
    }
  }
}

TEST(GraphFormats, NameTheFileTheLineAndTheCause) {
  const std::string general = "coordinate real general";
  const std::vector<std::tuple<Reader, std::string, std::string>> files{
      {read_matrix_market, "", "f:1: there is no %%MatrixMarket"},
      {read_matrix_market, matrix("coordinate complex general", ""), "f:1: the field 'complex'"},
      {read_matrix_market, matrix(general, "2 3 0\n"), "f:2: a 2 x 3 matrix is not square"},
      {read_matrix_market, matrix(general, "5000000000 5000000000 1\n"),
       "f:2: the row count '5000000000' is more than the limit"},
      {read_matrix_market, matrix(general, "2 2 2\n1 2 1\n"),
       "f:3: the file is cut short after 1 of its 2"},
      {read_matrix_market, matrix(general, "2 2 1\n1 2 1\n2 1 1\n"), "f:4: there are more"},
      {read_matrix_market, matrix(general, "2 2 1\n1 3 1\n"), "f:3: the column 3 is out of range"},
      {read_matrix_market, matrix(general, "2 2 1\n1 2 -1\n"), "f:3: the weight '-1' is negative"},
      {read_matrix_market, matrix(general, "2 2 1\n1 2 nan\n"),
       "f:3: the weight 'nan' is not finite"},
      {read_matrix_market, matrix(general, "2 2 1\n1 2 inf\n"),
       "f:3: the weight 'inf' is not finite"},
      {read_matrix_market, matrix(general, "2 2 1\n1 2\n"), "f:3: the weight is missing"},
      {read_matrix_market, matrix("coordinate real skew-symmetric", "2 2 1\n2 1 4\n"),
       "f:3: a skew-symmetric"},
      {read_metis, "3 2\n2\n1 3\n", "f:3: the file is cut short"},
      {read_metis, "2 1 1\n2 5\n1 6\n", "f:3: this vertex and an earlier one"},
      {read_metis, "2 2\n2\n1\n", "f:1: the header implies 4"},
      {read_metis, "2 1\n2x\n1\n", "f:2: the neighbour '2x' is not a whole number"},
      {read_metis, "2 1\n18446744073709551618\n1\n", "f:2: the neighbour '18446744073709551618'"},
      {read_metis, "2 1 1\n2 5\n1 -5\n", "f:3: the weight '-5' is negative"},
      {read_metis, "16000000 0\n", "f:1: the file is cut short"},
      {read_scotch, "0\n2 2\n0 000\n1 1\n1 2\n", "f:5: the neighbour 2 is out of range"},
      {read_scotch, "0\n2 2\n0 100\n7 1 8\n7 1 7\n", "f:5: label 7 is used twice"},
      {table, "0,1,5\n1,2,7\n2,0,1\n", "f:1: this small table may be a matrix or a list"},
      {table, "a,b,c\n0,1,5\n1,2,7\n", "f:2: the header above has no columns called"},
      {table, "src,dst,msg_size_bytes,num_msgs\n0,1,8,9\n", "f:2: is the traffic in the column"},
      {table, "rank,peer,direction,bytes\n0,1,send,9\n",
       "f:2: the table has a column for the direction"},
      {table, "src,dst,latency\n0,1,5\n", "f:2: no column above is called bytes"},
      {table, "src;dst;bytes\n0;1;5\n1;2;1.234\n", "f:3: '1.234' may have a thousands separator"},
      {table, "src\tdst\tbytes\n0\t1\t1.500\n1\t2\t7\n", "f:2: the point may be a thousands"},
      {table, "src,dst,bytes\n0,1,5\n#REF!,2,7\n", "f:3: the rank '#REF!'"},
      {table, "n/a,1,5\n1,2,7\n2,3,1\n3,4,1\n", "f:1: the rank 'n/a'"},
      {table, "NaN,5,0,7\n5,0,3,0\n0,3,0,9\n7,0,9,0\n", "f:1: the first cell, 'NaN', is not"},
      {table, ",5,0,7\n5,,3,0\n0,3,,9\n7,0,9,\n", "f:1: the first cell, '', is not"},
      {table, "src,dst,bytes\n0,1,1,234\n", "f:2: the row has 4 cells"},
      {table, "src,dst,bytes\n0,1,5\nTotal,,5\n", "f:3: the rank 'Total'"},
      {table, "src,dst\n0,99999999999\n", "f:2: the rank '99999999999' is more than the limit"},
      {dense, "0 1 1\n1 0\n", "f:2: the row has 2 cells"},
      {dense, "0 1 1\n1 0 1\n", "f:2: the matrix is cut short"},
      {prof, "# POINT TO POINT\nE\t0\t0\t10 bytes\n", "f:2: the file is cut short"},
      {prof, "# POINT TO POINT\n# COLLECTIVES\nD\tMPI_COMM_WORLD\tprocs: 0,1\n",
       "f:3: the job had 2 ranks"},
      {table, std::string("0\0,\0", 4), "f:1: a NUL byte"},
  };
  for (const auto& entry : files) {
    EXPECT_THAT(error_of([&] {
                  std::get<0>(entry)({"f", std::get<1>(entry)});
                }),
                HasSubstr(std::get<2>(entry)));
  }
}

TEST(GraphFormats, KeepTheNumbersOfLabelledRanks) {
  const Graph graph = table({"f", ",p0,p10,p2\np0,0,4,0\np10,0,0,6\np2,0,0,0\n"}).graph;
  EXPECT_EQ(edges_of(graph), (EdgeList{{0, 10, 4}, {2, 10, 6}}));
}

TEST(GraphFormats, ScaleFractionsAndHugeWeights) {
  const GraphFile fractions = table({"f", "0,1,0.25\n1,2,3\n"});
  EXPECT_EQ(edges_of(fractions.graph), (EdgeList{{0, 1, 25}, {1, 2, 300}}));
  EXPECT_DOUBLE_EQ(fractions.unit, 0.01);
  const GraphFile huge = table({"f", "0,1,1e30\n1,2,3e30\n"});
  EXPECT_DOUBLE_EQ(static_cast<double>(huge.graph.total_weight()) * huge.unit, 4e30);
}

TEST(GraphFormats, ScaleWholeWeightsWhoseSumIsPastTheLimit) {
  std::string text = "src,dst,bytes\n";
  for (int row = 0; row < 10; ++row) text += "0,1,900000000000000000\n";
  const GraphFile file = table({"f", text});
  EXPECT_DOUBLE_EQ(static_cast<double>(file.graph.total_weight()) * file.unit, 9e18);
}

TEST(GraphFormats, AskAboutAMatrixThatIsFourTimesLessOddUpsideDown) {
  using Matrix = std::vector<std::vector<int>>;
  const auto oddity = [](const Matrix& matrix) {
    std::pair<int, int> to_self_and_all;
    for (size_t i = 0; i < matrix.size(); ++i) {
      to_self_and_all.first += matrix[i][i];
      for (size_t j = 0; j <= i; ++j)
        to_self_and_all.second += i == j ? matrix[i][i] : std::abs(matrix[i][j] - matrix[j][i]);
    }
    return to_self_and_all;
  };
  Random random(1);
  int questions = 0;
  constexpr int rounds = 300;
  for (int round = 0; round < rounds; ++round) {
    const int side = 5 + random.below(4);
    Matrix matrix(side, std::vector<int>(side));
    for (int i = 0; i < side * side; ++i) {
      const int from = random.below(side);
      const int to = random.below(side);
      ++matrix[from][to];
      if (from != to && random.below(8) > 0) ++matrix[to][from];
    }
    const Matrix flipped(matrix.rbegin(), matrix.rend());
    std::string text;
    for (const auto& row : flipped) text += fmt::format("{}\n", fmt::join(row, " "));
    const bool asks = !read_table({"f", text}, TableKind::matrix).question.empty();
    const auto [to_self, all] = oddity(matrix);
    ASSERT_EQ(asks, to_self <= oddity(flipped).first && 4 * all < oddity(flipped).second) << text;
    questions += asks;
  }
  EXPECT_GT(questions, 0);
  EXPECT_LT(questions, rounds);
}

TEST(GraphFormats, TakeAnEmptyMetisLineAsASilentRank) {
  EXPECT_EQ(edges_of(read_metis({"f", "3 1\n3\n\n1\n"}).graph), (EdgeList{{0, 2, 1}}));
}

TEST(Slots, AreReadBackAndChecked) {
  EXPECT_THAT(read_slots({"f", slots_text({2, 0, 3})}, 3, 4), ElementsAre(2, 0, 3));
  EXPECT_THAT(read_slots({"f", "slot\r\n1\r\n\r\n0\r\n"}, 2, 2), ElementsAre(1, 0));
  EXPECT_THAT(error_of([] {
                read_slots({"f", "1\n1\n"}, 2, 2);
              }),
              HasSubstr("f:2: slot 1 already holds rank 0"));
  EXPECT_THAT(error_of([] {
                read_slots({"f", "1\n"}, 2, 2);
              }),
              HasSubstr("f:1: the file is cut short"));
}

}  // namespace
}  // namespace toporank
