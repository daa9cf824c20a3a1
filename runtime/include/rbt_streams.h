// Standard streams as inputs. The definitions are weak, so any number of files may include them.
#ifndef RBT_STREAMS_H
#define RBT_STREAMS_H

#include "rbt_support.h"

#include <sstream>

#define RBT_STREAM(name, made)                                                                     \
  extern "C" __attribute__((weak)) void *rbt_##name##_with(const void *bytes, std::size_t size) {  \
    const std::string content(static_cast<const char *>(bytes), size);                             \
    return static_cast<std::name *>(rbt_delete_later(new std::made(content)));                     \
  }

RBT_STREAM(istream, istringstream)
RBT_STREAM(ostream, ostringstream)
RBT_STREAM(iostream, stringstream)
RBT_STREAM(istringstream, istringstream)
RBT_STREAM(ostringstream, ostringstream)
RBT_STREAM(stringstream, stringstream)

#endif
