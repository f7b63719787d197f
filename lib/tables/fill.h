// The contents of tables.
#ifndef DSP_TABLES_FILL_H
#define DSP_TABLES_FILL_H

#include "lib/tables/recipe.h"

// The entries of a lookup in the recipe of `value`, as a dense attribute: floats of its type, or
// integers without a sign. Null if that is beyond the budget.
MlirAttribute fill_table(const Circuit *circuit, const Lookup *lookup, MlirValue value,
                         Budget *budget);

#endif
