// Checks folds of the standalone dialect, as a unit test of that dialect would.
// Usage: standalone standalone.irdl.mlir standalone.meanings.mlir

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "foldcheck.h"

static const char ADDS_ZERO[] =
    "func.func @f(%x: i8) -> (i8, i8) {\n"
    "  %zero = arith.constant 0 : i8\n"
    "  %sum, %carry = \"standalone.half_add\"(%x, %zero) : (i8, i8) -> (i8, i8)\n"
    "  return %sum, %carry : i8, i8\n"
    "}\n";

static const char FOLDED[] =
    "func.func @f(%x: i8) -> (i8, i8) {\n"
    "  %zero = arith.constant 0 : i8\n"
    "  return %x, %zero : i8, i8\n"
    "}\n";

static const char FOLDED_WRONGLY[] =
    "func.func @f(%x: i8) -> (i8, i8) {\n"
    "  return %x, %x : i8, i8\n"
    "}\n";

static const char SATURATES[] =
    "!Sat = !standalone.sat<i8>\n"
    "func.func @double(%x: i8) -> i8 {\n"
    "  %0 = \"standalone.wrap\"(%x) : (i8) -> !Sat\n"
    "  %1 = \"standalone.add\"(%0, %0) : (!Sat, !Sat) -> !Sat\n"
    "  %2 = \"standalone.unwrap\"(%1) : (!Sat) -> i8\n"
    "  return %2 : i8\n"
    "}\n";

static const char LOWERED[] =
    "func.func @double(%x: i8) -> i8 {\n"
    "  %zero = arith.constant 0 : i8\n"
    "  %largest = arith.constant -1 : i8\n"
    "  %is_large = arith.cmpi slt, %x, %zero : i8\n"
    "  %sum = arith.addi %x, %x : i8\n"
    "  %r = arith.select %is_large, %largest, %sum : i8\n"
    "  return %r : i8\n"
    "}\n";

static const char WIDENS[] =
    "func.func @f(%x: i8) {\n"
    "  %wide = \"standalone.wrap\"(%x) : (i8) -> !standalone.sat<i16>\n"
    "  return\n"
    "}\n";

static const char *keeps_width(const FoldcheckOp *op, void *data) {
  (void)data;
  char wanted[64];
  snprintf(wanted, sizeof wanted, "!standalone.sat<%s>", op->operand_types[0]);
  return strcmp(op->result_types[0], wanted) == 0 ? NULL : "cannot change the width";
}

static char *read_file(const char *path) {
  FILE *file = fopen(path, "r");
  char *text = NULL;
  size_t capacity = 0;
  if (!file || getdelim(&text, &capacity, '\0', file) < 0) {
    perror(path);
    exit(2);
  }
  fclose(file);
  return text;
}

static void expect(FoldcheckChecker *checker, FoldcheckStatus wanted, FoldcheckStatus got) {
  const char *message = foldcheck_message(checker);
  if (*message) printf("%s\n\n", message);
  if (got != wanted) {
    fprintf(stderr, "expected status %d, but got %d\n", wanted, got);
    exit(1);
  }
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s IRDL MEANINGS\n", argv[0]);
    return 2;
  }
  char *irdl = read_file(argv[1]), *meanings = read_file(argv[2]);
  FoldcheckChecker *checker = foldcheck_new();
  expect(checker, FOLDCHECK_STATUS_OK, foldcheck_load_dialect(checker, irdl, meanings));
  free(irdl);
  free(meanings);
  expect(checker, FOLDCHECK_STATUS_OK, foldcheck_add_trait(checker, "standalone.half_add", "pure"));
  expect(checker, FOLDCHECK_STATUS_OK,
         foldcheck_add_verifier(checker, "standalone.wrap", keeps_width, NULL));

  expect(checker, FOLDCHECK_STATUS_OK, foldcheck_check(checker, ADDS_ZERO, FOLDED));
  expect(checker, FOLDCHECK_STATUS_FAULT, foldcheck_check(checker, ADDS_ZERO, FOLDED_WRONGLY));
  expect(checker, FOLDCHECK_STATUS_OK, foldcheck_check(checker, SATURATES, LOWERED));
  expect(checker, FOLDCHECK_STATUS_BAD_INPUT, foldcheck_check(checker, WIDENS, WIDENS));
  foldcheck_free(checker);
  return 0;
}
