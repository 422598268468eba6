// The C library as a C++ test uses it, mistakes included.

#include <cassert>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "foldcheck.h"

static const char *IRDL = R"(irdl.dialect @toy {
  irdl.operation @scale {
    %any = irdl.any
    %factor = irdl.any
    irdl.operands(input: %any)
    irdl.results(output: %any)
    irdl.attributes {"by" = %factor}
  }
  irdl.operation @stop {}
})";

static const char *SCALES = R"(func.func @f(%x: i8) -> i8 {
  %r = "toy.scale"(%x) {by = 1 : i8} : (i8) -> i8
  return %r : i8
})";

static const char *MEANINGS = R"(func.func @"toy.scale"(%x: !T, %by: !T) -> !T {
  %r = arith.muli %x, %by : !T
  return %r : !T
})";

static const char *SAME = "func.func @f(%x: i8) -> i8 { return %x : i8 }";
static const char *ZERO = "func.func @f(%x: i8) -> i8 { %0 = arith.constant 0 : i8 return %0 : i8 }";

static bool has(const char *text, const char *words) { return std::strstr(text, words); }

static void verdicts() {
  FoldcheckChecker *checker = foldcheck_new();
  assert(foldcheck_check(checker, SAME, ZERO) == FOLDCHECK_STATUS_FAULT);
  assert(foldcheck_count(checker) == 1);
  assert(std::string(foldcheck_function(checker, 0)) == "f");
  assert(std::string(foldcheck_verdict(checker, 0)) == "refuted");
  assert(has(foldcheck_json(checker, 0), R"("after":["0"])"));
  assert(has(foldcheck_message(checker), "input: %x"));
  assert(!foldcheck_verdict(checker, 1));

  assert(foldcheck_check(checker, SCALES, SAME) == FOLDCHECK_STATUS_UNDECIDED);
  assert(foldcheck_set_option(checker, "allow", "unknown") == FOLDCHECK_STATUS_OK);
  assert(foldcheck_check(checker, SCALES, SAME) == FOLDCHECK_STATUS_OK);
  assert(foldcheck_load_dialect(checker, nullptr, MEANINGS) == FOLDCHECK_STATUS_OK);
  assert(foldcheck_check(checker, SCALES, SAME) == FOLDCHECK_STATUS_OK);
  assert(std::string(foldcheck_verdict(checker, 0)) == "proved");
  foldcheck_free(checker);
}

static void traits_and_verifiers() {
  FoldcheckChecker *checker = foldcheck_new();
  assert(foldcheck_load_dialect(checker, IRDL, MEANINGS) == FOLDCHECK_STATUS_OK);
  const char *stops = R"(func.func @f() { "toy.stop"() : () -> () })";
  assert(foldcheck_check(checker, stops, stops) == FOLDCHECK_STATUS_OK);
  assert(foldcheck_add_trait(checker, "toy.stop", "pure") == FOLDCHECK_STATUS_OK);
  assert(foldcheck_check(checker, stops, stops) == FOLDCHECK_STATUS_BAD_INPUT);
  assert(foldcheck_add_trait(checker, "toy.stop", "terminator") == FOLDCHECK_STATUS_OK);
  assert(foldcheck_check(checker, stops, stops) == FOLDCHECK_STATUS_OK);

  std::string seen;
  auto notes = [](const FoldcheckOp *op, void *data) -> const char * {
    assert(op->operand_count == 1 && op->result_count == 1 && op->attribute_count == 1);
    *static_cast<std::string *>(data) = std::string(op->name) + " " + op->operand_types[0] + " " +
                                        op->attribute_names[0] + " = " + op->attribute_values[0];
    return nullptr;
  };
  assert(foldcheck_add_verifier(checker, "toy.scale", notes, &seen) == FOLDCHECK_STATUS_OK);
  assert(foldcheck_check(checker, SCALES, SAME) == FOLDCHECK_STATUS_OK);
  assert(seen == "toy.scale i8 by = 1 : i8");
  auto refuses = [](const FoldcheckOp *, void *) { return "is never right"; };
  assert(foldcheck_add_verifier(checker, "toy.scale", refuses, nullptr) == FOLDCHECK_STATUS_OK);
  assert(foldcheck_check(checker, SAME, SCALES) == FOLDCHECK_STATUS_BAD_INPUT);
  assert(has(foldcheck_message(checker), "`toy.scale` is never right"));
  assert(has(foldcheck_message(checker), "<after>:2:"));
  foldcheck_free(checker);
}

static void mistakes() {
  FoldcheckChecker *checker = foldcheck_new();
  auto refused = [&](FoldcheckStatus status, const char *words) {
    return status == FOLDCHECK_STATUS_BAD_INPUT && has(foldcheck_message(checker), words) &&
           foldcheck_count(checker) == 0;
  };
  assert(refused(foldcheck_check(checker, SAME, nullptr), "NULL"));
  assert(refused(foldcheck_check(checker, "", ""), "nothing to check"));
  assert(refused(foldcheck_check(checker, "\xff~", SAME), "<before>:1:1"));
  assert(refused(foldcheck_load_dialect(checker, IRDL, "~"), "<meanings>:1:1"));
  assert(refused(foldcheck_add_trait(checker, "toy.stop", "pure"), "toy.stop"));
  assert(foldcheck_load_dialect(checker, IRDL, nullptr) == FOLDCHECK_STATUS_OK);
  assert(refused(foldcheck_add_trait(checker, "toy.stop", "fast"), "commutative"));
  assert(refused(foldcheck_add_trait(checker, "arith.subi", "commutative"), "arith.subi"));
  assert(refused(foldcheck_add_verifier(checker, "toy.stop", nullptr, nullptr), "NULL"));
  foldcheck_set_option(checker, "timeout", "soon");
  assert(refused(foldcheck_check(checker, SAME, SAME), "soon"));
  foldcheck_set_option(checker, "timeout", "1s");
  assert(foldcheck_check(checker, SAME, SAME) == FOLDCHECK_STATUS_OK);
  foldcheck_set_option(checker, "help", nullptr);
  assert(refused(foldcheck_check(checker, SAME, ZERO), "--help"));
  foldcheck_free(checker);

  assert(foldcheck_check(nullptr, SAME, SAME) == FOLDCHECK_STATUS_BAD_INPUT);
  assert(has(foldcheck_message(nullptr), "NULL") && !foldcheck_json(nullptr, 0));
  foldcheck_free(nullptr);
}

int main() {
  std::vector<std::thread> threads;
  for (auto test : {verdicts, traits_and_verifiers, mistakes}) threads.emplace_back(test);
  for (auto &thread : threads) thread.join();
}
