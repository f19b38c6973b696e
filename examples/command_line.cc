#include "examples/command_line.h"

#include <CLI/CLI.hpp>
#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace garray::examples {

CommandLine::CommandLine(const std::string& description)
    : app_(std::make_unique<CLI::App>(description)) {}

CommandLine::~CommandLine() = default;

void CommandLine::AddArgument(const std::string& name, std::string& value,
                              const std::string& help) {
  app_->add_option(name, value, help)->required()->type_name("");
}

void CommandLine::AddOption(const std::string& name, int64_t& value, const std::string& help,
                            int64_t min, int64_t max) {
  app_->add_option(name, value, help)->capture_default_str()->check(CLI::Range(min, max));
}

void CommandLine::AddFile(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help)->type_name("FILE");
}

void CommandLine::AddChoice(const std::string& name, std::string& value, const std::string& help,
                            const std::vector<std::string>& choices) {
  app_->add_option(name, value, help)->capture_default_str()->check(CLI::IsMember(choices));
}

void CommandLine::AddFlag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

absl::StatusOr<bool> CommandLine::Parse(int argc, char** argv, int rank) {
  try {
    app_->parse(argc, argv);
    return true;
  } catch (const CLI::CallForHelp&) {
    if (rank == 0) std::cout << app_->help();
    return false;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(absl::StrCat(error.what(), " (see --help)"));
  }
}

}  // namespace garray::examples
