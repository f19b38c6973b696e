#include "garray/base/internal/log.h"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "spdlog/common.h"
#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace garray::internal {
namespace {

// Never destroyed: MPI_Finalize may log from an exit handler.
spdlog::logger& Logger() {
  static auto* const logger =
      new spdlog::logger("garray", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return *logger;
}

}  // namespace

absl::Status StartLog(int rank) {
  Logger().set_pattern(absl::StrCat("[garray] [rank ", rank, "] [%l] %v"));
  Logger().set_level(spdlog::level::warn);
  const char* setting = std::getenv("GARRAY_LOG_LEVEL");
  if (setting == nullptr || *setting == '\0') return absl::OkStatus();
  const std::string name = absl::AsciiStrToLower(setting);
  const spdlog::level::level_enum level = spdlog::level::from_str(name);
  if (level == spdlog::level::off && name != "off") {
    return absl::InvalidArgumentError(absl::StrCat(
        "GARRAY_LOG_LEVEL is \"", setting, "\": use trace, debug, info, warn, error or off"));
  }
  Logger().set_level(level);
  return absl::OkStatus();
}

void TagDefaultLogger(int rank) {
  spdlog::default_logger_raw()->set_pattern(absl::StrCat("[rank ", rank, "] [%l] %v"));
}

void LogDebug(absl::string_view message) { Logger().debug(std::string(message)); }

void LogWarning(absl::string_view message) { Logger().warn(std::string(message)); }

void PrintFailure(absl::string_view message) {
  Logger().sinks().front()->log(
      {Logger().name(), spdlog::level::err, {message.data(), message.size()}});
  std::fflush(nullptr);
}

void Fatal(absl::string_view message) {
  PrintFailure(message);
  std::abort();
}

}  // namespace garray::internal
