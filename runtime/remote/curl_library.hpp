#pragma once

#include <curl/curl.h>

namespace dynmsg::remote {

/// libcurl's functions. It brings some thirty other libraries with it, so it is not linked: a
/// program loads it when it first uses the network.
struct CurlLibrary {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_cleanup) easy_cleanup;
  CURLcode (*easy_setopt)(CURL*, CURLoption, ...);
  decltype(&curl_easy_pause) easy_pause;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_multi_init) multi_init;
  decltype(&curl_multi_fdset) multi_fdset;
  decltype(&curl_multi_cleanup) multi_cleanup;
  decltype(&curl_multi_add_handle) multi_add_handle;
  decltype(&curl_multi_remove_handle) multi_remove_handle;
  decltype(&curl_multi_perform) multi_perform;
  decltype(&curl_multi_poll) multi_poll;
  decltype(&curl_multi_wakeup) multi_wakeup;
  decltype(&curl_multi_info_read) multi_info_read;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  /// From 7.88 to 8.0, it drops the part of an HTTP/2 reply that it reads together with a reset of
  /// the stream. A server sends one when it ends a call before the request has ended.
  bool loses_reply_at_reset;
};

/// Throws if libcurl is not installed.
[[nodiscard]] const CurlLibrary& curl();

}  // namespace dynmsg::remote
