// foldcheck's C library. cbindgen writes this file from bindings/c/src/ffi.rs.

#ifndef FOLDCHECK_H
#define FOLDCHECK_H

#include <stddef.h>

// How a call ended. The numbers are the command's exit codes.
typedef enum FoldcheckStatus {
  // It worked. For a check, each verdict is `proved` or allowed, and there is at least one.
  FOLDCHECK_STATUS_OK = 0,
  // A function is miscompiled.
  FOLDCHECK_STATUS_FAULT = 1,
  // An argument, an option or a text is wrong, or there is nothing to check.
  FOLDCHECK_STATUS_BAD_INPUT = 2,
  // No fault was found, but not everything was proved.
  FOLDCHECK_STATUS_UNDECIDED = 3,
  // A bug in foldcheck.
  FOLDCHECK_STATUS_INTERNAL_ERROR = 70,
} FoldcheckStatus;

// Options, dialects and the results of the last call. One thread may use it at a time.
typedef struct FoldcheckChecker FoldcheckChecker;

// An op that is being verified. Types and attributes are in MLIR's syntax. It lasts for one call.
typedef struct FoldcheckOp {
  const char *name;
  size_t operand_count;
  const char *const *operand_types;
  size_t result_count;
  const char *const *result_types;
  // Properties count as attributes.
  size_t attribute_count;
  const char *const *attribute_names;
  const char *const *attribute_values;
} FoldcheckOp;

// Returns NULL if the op is valid, or else what is wrong, worded to follow the op's name. That text
// is copied before the next call. Calls come from any thread, but one at a time. It must not throw,
// or use the checker.
typedef const char *(*FoldcheckVerifier)(const struct FoldcheckOp *op, void *data);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a checker that knows the standard dialects.
//
// In all functions, a checker is NULL or one from here that has not been freed, and a text is NULL
// or ends in a zero byte. NULL is bad input unless the function says otherwise. Texts are copied.
// A text that is returned lasts until the checker is freed, or is passed to a function that returns
// a status.
struct FoldcheckChecker *foldcheck_new(void);

// Frees a checker. NULL is ignored.
void foldcheck_free(struct FoldcheckChecker *checker);

// Sets an option of `foldcheck check`, named without its dashes, such as "timeout" to "2s". `value`
// is NULL if the option takes none. The next check reports an option that is wrong.
enum FoldcheckStatus foldcheck_set_option(struct FoldcheckChecker *checker,
                                          const char *name,
                                          const char *value);

// Loads ops and types from the text of an IRDL file, and their meanings from MLIR functions, as
// `--irdl` and `--semantics` do. Either may be NULL. After an error, nothing has been loaded.
enum FoldcheckStatus foldcheck_load_dialect(struct FoldcheckChecker *checker,
                                            const char *irdl,
                                            const char *meanings);

// Gives an op that was loaded from IRDL a trait, such as "pure" or "terminator". From then on it has
// only the traits that it was given.
enum FoldcheckStatus foldcheck_add_trait(struct FoldcheckChecker *checker,
                                         const char *op,
                                         const char *name);

// Gives an op that was loaded from IRDL a verifier, which runs once its IRDL constraints hold.
// `data` is passed to it, and must last as long as the checker is used.
enum FoldcheckStatus foldcheck_add_verifier(struct FoldcheckChecker *checker,
                                            const char *op,
                                            FoldcheckVerifier verifier,
                                            void *data);

// Checks that each function of `after` refines the one of the same name in `before`.
enum FoldcheckStatus foldcheck_check(struct FoldcheckChecker *checker,
                                     const char *before,
                                     const char *after);

// What the last call has to say to a person: its error, or the verdicts with any counterexamples.
// It is never NULL.
const char *foldcheck_message(const struct FoldcheckChecker *checker);

// How many verdicts the last call gave.
size_t foldcheck_count(const struct FoldcheckChecker *checker);

// The function that verdict number `index` is about, or NULL past the last.
const char *foldcheck_function(const struct FoldcheckChecker *checker, size_t index);

// That verdict, such as "proved" or "refuted", or NULL past the last.
const char *foldcheck_verdict(const struct FoldcheckChecker *checker, size_t index);

// That verdict with all the fields of `--format json`, or NULL past the last.
const char *foldcheck_json(const struct FoldcheckChecker *checker, size_t index);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FOLDCHECK_H */
