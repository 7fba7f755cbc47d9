#include "command.hpp"

namespace dynmsg::cli {

// Each is defined in the file of its name under commands/.
Command call_command();
Command check_command();
Command compat_command();
Command compile_command();
Command convert_command();
Command describe_command();
Command diff_command();
Command explain_command();
Command get_command();
Command guess_command();
Command hash_command();
Command report_command();
Command select_command();
Command set_command();
Command show_command();
Command stats_command();
Command uniq_command();

std::vector<Command> all_commands() {
  return {
      show_command(),   convert_command(),  hash_command(),   diff_command(),   get_command(),
#ifdef DYNMSG_HAS_QUERY
      select_command(),
#endif
      set_command(),    describe_command(), uniq_command(),   check_command(),  explain_command(),
      guess_command(),  stats_command(),    report_command(), compat_command(), compile_command(),
#ifdef DYNMSG_HAS_REMOTE
      call_command(),
#endif
  };
}

}  // namespace dynmsg::cli
