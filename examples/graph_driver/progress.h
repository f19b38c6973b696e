// What the driver writes to standard error.

#ifndef EXAMPLES_GRAPH_DRIVER_PROGRESS_H_
#define EXAMPLES_GRAPH_DRIVER_PROGRESS_H_

#include <string>

namespace garray::examples {

// Every rank makes one, and only rank 0's writes anything.
class Progress {
 public:
  explicit Progress(int rank);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Clear(); }

  // On a terminal, replaces the line that says what the program is doing.
  void Show(const std::string& activity);
  void Clear() { Show(""); }

  // These write a line that stays, such as "load: 1.23 s".
  void PrintTime(const std::string& step, double seconds);
  void PrintWarning(const std::string& message);

 private:
  bool speaks_;
  bool on_terminal_;
  std::string shown_;
};

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_PROGRESS_H_
