// Apart from the tests, since <sstream> has names that a source under test may use otherwise.
#include "rbt_streams.h"
