#pragma once

#include <dynmsg/json_writer.hpp>
