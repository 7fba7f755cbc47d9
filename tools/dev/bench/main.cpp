// The timed program. `run` builds it, checks the user's options and passes them on as KEY=VALUE.

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <deque>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "tools/dev/bench/contest.hpp"
#include "tools/dev/bench/reference.hpp"
#include "tools/dev/bench/trial.hpp"

namespace dynmsg::bench {

namespace {

constexpr std::array operations{
    Operation{"parse", Action::read},
    Operation{"serialize", Action::write},
    Operation{"equal", Action::equal},
    Operation{"hash", Action::hash},
    Operation{"fingerprint", Action::fingerprint},
    Operation{"to-json", Action::write, Format::json},
    Operation{"from-json", Action::read, Format::json},
    Operation{"to-text", Action::write, Format::text},
    Operation{"from-text", Action::read, Format::text},
    Operation{"parse-new", Action::parse_new},
    Operation{"read-fields", Action::sum_fields},
};

class Settings {
 public:
  Settings(int argc, char** argv) {
    for (int index = 1; index < argc; ++index) {
      const std::string argument = argv[index];
      const std::size_t sign = argument.find('=');
      values_.emplace(argument.substr(0, sign), argument.substr(sign + 1));
    }
  }

  [[nodiscard]] std::vector<std::string> all(const std::string& key) const {
    std::vector<std::string> found;
    for (auto [at, end] = values_.equal_range(key); at != end; ++at) found.push_back(at->second);
    return found;
  }
  [[nodiscard]] std::string one(const std::string& key) const {
    if (!values_.contains(key)) throw std::runtime_error("no " + key + "; use tools/dev/bench/run");
    return values_.find(key)->second;
  }

 private:
  std::multimap<std::string, std::string> values_;
};

class Benchmark {
 public:
  explicit Benchmark(const Settings& settings)
      : settings_(settings), schema_(read_file(settings.one("schema"))), reference_(schema_) {
    for (const std::string& library : settings.all("generated")) {
      if (dlopen(library.c_str(), RTLD_NOW) == nullptr) throw std::runtime_error(dlerror());
    }
    for (const std::string& name : settings.all("workload")) {
      const Sources sources{settings.one("data"), settings.one("onnx"),
                            settings.one("descriptors")};
      add(standard_workload(name, sources, reference_));
    }
    for (const std::string& type : settings.all("type")) {
      add(own_workload(type, settings.one("framing"), settings.all("file")));
    }
  }

  void run() {
    if (!trials_.empty()) {
      const int rounds = measure(trials_, std::stod(settings_.one("seconds")));
      fmt::print("Binary megabytes a second, in the best of {} rounds.\n", rounds);
      fmt::print("In parentheses: how many times as fast dynmsg is.\n");
      report(trials_);
    }
    std::vector<const Workload*> workloads;
    for (const Workload& workload : workloads_) {
      if (!workload.is_extra || workloads_.size() == 1) workloads.push_back(&workload);
    }
    if (is_chosen("memory")) measure_memory(schema_, workloads);
    if (is_chosen("threads")) measure_threads(schema_, workloads);
    if (is_chosen("projection")) measure_projection(schema_, workloads);
    if (is_chosen("bulk")) measure_bulk(schema_, reference_);
    if (is_chosen("schemas")) measure_schema_load();
  }

 private:
  [[nodiscard]] bool is_chosen(std::string_view operation) const {
    const std::vector<std::string> chosen = settings_.all("operation");
    return std::find(chosen.begin(), chosen.end(), operation) != chosen.end();
  }

  [[nodiscard]] std::unique_ptr<Engine> make_engine(const std::string& name,
                                                    const Workload& workload) const {
    if (name == "dynmsg") return make_dynmsg(workload, schema_);
    if (name == "specialized") return make_specialized(workload, schema_);
    if (name == "upb") return make_upb(workload, schema_);
    if (name == "dynamic") return make_dynamic(workload, reference_);
    return make_generated(workload, name == "generated" ? Memory::arena : Memory::heap);
  }

  void add(Workload prepared) {
    Workload& workload = workloads_.emplace_back(std::move(prepared));
    if (workload.binary_bytes() == 0) throw std::runtime_error(workload.name + " has no bytes");
    fmt::print(stderr, "checking {}: {} records, {} bytes\n", workload.name, workload.size(),
               workload.binary_bytes());
    const auto baseline = make_dynamic(workload, reference_);
    for (const std::string& name : settings_.all("engine")) {
      Engine* engine = engines_.emplace_back(make_engine(name, workload)).get();
      for (const Operation& operation : operations) {
        if (!is_chosen(operation.name) || !engine->supports(operation)) continue;
        if (operation.action == Action::read) reference_.translate(workload, operation.format);
        trials_.push_back({&workload, operation, name, engine});
        verify(trials_.back(), reference_, *baseline);
      }
    }
  }

  const Settings& settings_;
  std::string schema_;
  Reference reference_;
  std::deque<Workload> workloads_;
  std::vector<std::unique_ptr<Engine>> engines_;
  std::vector<Trial> trials_;
};

}  // namespace
}  // namespace dynmsg::bench

int main(int argc, char** argv) {
  try {
    const dynmsg::bench::Settings settings(argc, argv);
    dynmsg::bench::Benchmark(settings).run();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 2;
  }
}
