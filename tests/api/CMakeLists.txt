# The behaviour of <filch/executor.h>. A test named after a rule, such as I1, checks that rule of
# docs/contract.md.
filch_add_unit_test(api_executor
  SOURCES bulk.c completions.c factories.c remove.c setters.c
  LIBRARIES filch_test_support)
