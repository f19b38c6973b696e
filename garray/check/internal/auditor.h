#ifndef GARRAY_CHECK_INTERNAL_AUDITOR_H_
#define GARRAY_CHECK_INTERNAL_AUDITOR_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/check/internal/access_log.h"
#include "garray/check/internal/traffic.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

// A team's logs and counts, and the reports made of them. Every call needs the MpiLock.
class Auditor final : public TeamAuditor {
 public:
  // Collective. The team's own, which the first call makes.
  static absl::StatusOr<Auditor*> Of(TeamState& team);

  // Where Watch leaves vector clocks: kClocks of them on each rank. Null unless the team checks.
  static constexpr int64_t kClocks = 1024;
  Window* clocks() const { return clocks_.get(); }

  // Every rank calls these alike, as an object is made.
  Traffic& TrafficOf(const std::string& subject) { return traffic_[subject]; }
  std::shared_ptr<AccessLog> NewLog(const std::string& subject, const Layout& layout);

  // Adds a mistake that this rank found by itself to the next audit.
  void NoteMistake(const std::string& mistake);

  absl::Status Audit() override;
  void Finish() override;

 private:
  struct NumberedLog {
    std::shared_ptr<AccessLog> log;
    int open_ranks;  // Those that have not closed it.
  };

  explicit Auditor(const TeamState& team);

  // In lockstep. What all ranks together have done to each log that any has changed, by its number.
  std::map<int64_t, int64_t> GatherChanges();

  // In lockstep. Add a line to `findings` for each mistake.
  void AuditLog(AccessLog& log, std::vector<std::string>& findings) const;
  void GatherMistakes(std::vector<std::string>& findings);

  const TeamState& team_;
  std::shared_ptr<Window> clocks_;
  LogBudget budget_;
  // Each stays until every rank has closed it. An audit looks only at those that have changed.
  std::map<int64_t, NumberedLog> logs_;
  int64_t last_number_ = 0;
  std::vector<int64_t> changed_;
  std::string mistake_;           // The first since the last audit.
  std::set<std::string> warned_;  // The arrays whose overflow has been logged.
  std::map<std::string, Traffic> traffic_;
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_AUDITOR_H_
