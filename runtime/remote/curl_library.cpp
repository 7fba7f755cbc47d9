#include "runtime/remote/curl_library.hpp"

#include <dlfcn.h>

#include <string>

#include <dynmsg/error.hpp>

namespace dynmsg::remote {
namespace {

[[noreturn]] void fail_to_load(const std::string& cause) {
  throw Exception({ErrorCode::unsupported,
                   "the network needs libcurl, which " + cause,
                   {},
                   "install libcurl 7.84 or later"});
}

template <class Function>
void find_function(void* library, const std::string& name, Function& function) {
  function = reinterpret_cast<Function>(::dlsym(library, ("curl_" + name).c_str()));
  if (function == nullptr) fail_to_load("lacks curl_" + name);
}

CurlLibrary load_curl() {
  void* library = ::dlopen("libcurl.so.4", RTLD_NOW);
  if (library == nullptr) library = ::dlopen("libcurl-gnutls.so.4", RTLD_NOW);
  if (library == nullptr) fail_to_load("cannot be loaded");

  CurlLibrary functions{};
  find_function(library, "easy_init", functions.easy_init);
  find_function(library, "easy_cleanup", functions.easy_cleanup);
  find_function(library, "easy_setopt", functions.easy_setopt);
  find_function(library, "easy_pause", functions.easy_pause);
  find_function(library, "easy_strerror", functions.easy_strerror);
  find_function(library, "multi_init", functions.multi_init);
  find_function(library, "multi_fdset", functions.multi_fdset);
  find_function(library, "multi_cleanup", functions.multi_cleanup);
  find_function(library, "multi_add_handle", functions.multi_add_handle);
  find_function(library, "multi_remove_handle", functions.multi_remove_handle);
  find_function(library, "multi_perform", functions.multi_perform);
  find_function(library, "multi_poll", functions.multi_poll);
  find_function(library, "multi_wakeup", functions.multi_wakeup);
  find_function(library, "multi_info_read", functions.multi_info_read);
  find_function(library, "slist_append", functions.slist_append);
  find_function(library, "slist_free_all", functions.slist_free_all);

  decltype(&curl_global_init) global_init = nullptr;
  find_function(library, "global_init", global_init);
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) fail_to_load("fails to start");
  decltype(&curl_version_info) version_info = nullptr;
  find_function(library, "version_info", version_info);
  const unsigned version = version_info(CURLVERSION_FIRST)->version_num;
  functions.loses_reply_at_reset = version >= 0x075800 && version < 0x080100;
  return functions;
}

}  // namespace

const CurlLibrary& curl() {
  static const CurlLibrary functions = load_curl();
  return functions;
}

}  // namespace dynmsg::remote
