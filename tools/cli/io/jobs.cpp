#include "io/jobs.hpp"

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

namespace dynmsg::cli {

CommandJob::CommandJob(const JobSetup& setup)
    : message(setup.inputs.new_message()),
      redaction(setup.context.redaction()),
      inputs_(setup.inputs),
      main_output_(setup.context.output()),
      branch_(setup.is_alone ? nullptr : main_output_.branch()) {}

void CommandJob::take_test(const ScanRecord& record, std::optional<Error> doubt) {
  if (is_alone()) return inputs_.take_test(record.input, doubt);
  // A later record may not be the first that its file has tested, and then does not count.
  first_untested_ = doubt && record.number == 1 ? SIZE_MAX : record.input + 1;
  tests_.emplace_back(record.input, std::move(doubt));
}

void CommandJob::append_name(std::string& text, const ScanRecord& record) {
  if (std::exchange(named_input_, record.input) != record.input) {
    file_name_ = terminal_safe(inputs_.file_of(record));
    if (record.framing != Framing::single) file_name_ += ':';
  }
  text += file_name_;
  if (record.framing == Framing::single) return;
  const fmt::format_int number(record.number);
  text.append(number.data(), number.size());
}

Result<void> CommandJob::commit() {
  for (const auto& [input, doubt] : tests_) inputs_.take_test(input, doubt);
  tests_.clear();
  merge();
  if (branch_) main_output_.append_branch(*branch_);
  return {};
}

void run_jobs(Context& context, Inputs& inputs, const JobMaker& make, bool parallel) {
  const bool can_branch = context.output().can_branch();
  const std::size_t threads = parallel && can_branch && inputs.several() ? usable_cores() : 1;
  const JobSetup setup{context, inputs, threads == 1};
  inputs.run({.make_job = [&] { return make(setup); }, .threads = threads});
}

}  // namespace dynmsg::cli
