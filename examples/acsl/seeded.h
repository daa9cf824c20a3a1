/* Each function of the library has one fault, which -DSEEDED_FAULTS switches on. */
#pragma once

#ifdef SEEDED_FAULTS
#define SEEDED(right, wrong) wrong
#else
#define SEEDED(right, wrong) right
#endif
