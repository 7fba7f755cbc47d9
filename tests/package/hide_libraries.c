// For LD_AUDIT. It lets a process load only what every manylinux system has, Python's own modules,
// and the files under the folder in VISIBLE_FOLDER.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)

#include <link.h>
#include <stdlib.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* path, uintptr_t* cookie, unsigned origin) {
  static const char* const everywhere[] = {
      "/libc.so",     "/libm.so",      "/libdl.so",  "/librt.so", "/libpthread.so", "/libutil.so",
      "/libgcc_s.so", "/libstdc++.so", "/ld-linux-", "/libz.so",  ".cpython-",
  };
  (void)cookie;
  // A bare name comes again with each folder in which it is looked for.
  if (origin == LA_SER_ORIG && strchr(path, '/') == NULL) return (char*)path;
  for (size_t i = 0; i < sizeof everywhere / sizeof *everywhere; ++i) {
    if (strstr(path, everywhere[i]) != NULL) return (char*)path;
  }
  const char* visible = getenv("VISIBLE_FOLDER");
  return visible != NULL && strncmp(path, visible, strlen(visible)) == 0 ? (char*)path : NULL;
}
