//! The functions that C calls, and all of the library's `unsafe` code. The header is made from this
//! file, with its comments.

// Every function has the same contract, which stands once, at `foldcheck_new`.
#![allow(clippy::missing_safety_doc)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use foldcheck::Failure;
use foldcheck_ir::{CustomTrait, Module, Type};

use crate::checker::{Checker, FunctionResult, Results, c_string};

/// How a call ended. The numbers are the command's exit codes.
#[repr(C)]
pub enum Status {
    /// It worked. For a check, each verdict is `proved` or allowed, and there is at least one.
    Ok = 0,
    /// A function is miscompiled.
    Fault = 1,
    /// An argument, an option or a text is wrong, or there is nothing to check.
    BadInput = 2,
    /// No fault was found, but not everything was proved.
    Undecided = 3,
    /// A bug in foldcheck.
    InternalError = 70,
}

/// An op that is being verified. Types and attributes are in MLIR's syntax. It lasts for one call.
#[repr(C)]
pub struct Op {
    pub name: *const c_char,
    pub operand_count: usize,
    pub operand_types: *const *const c_char,
    pub result_count: usize,
    pub result_types: *const *const c_char,
    /// Properties count as attributes.
    pub attribute_count: usize,
    pub attribute_names: *const *const c_char,
    pub attribute_values: *const *const c_char,
}

/// Returns NULL if the op is valid, or else what is wrong, worded to follow the op's name. That text
/// is copied before the next call. Calls come from any thread, but one at a time. It must not throw,
/// or use the checker.
pub type Verifier = Option<unsafe extern "C" fn(op: *const Op, data: *mut c_void) -> *const c_char>;

/// Makes a checker that knows the standard dialects.
///
/// In all functions, a checker is NULL or one from here that has not been freed, and a text is NULL
/// or ends in a zero byte. NULL is bad input unless the function says otherwise. Texts are copied.
/// A text that is returned lasts until the checker is freed, or is passed to a function that returns
/// a status.
#[unsafe(no_mangle)]
pub extern "C" fn foldcheck_new() -> *mut Checker {
    panic::catch_unwind(|| Box::into_raw(Box::new(Checker::new()))).unwrap_or(ptr::null_mut())
}

/// Frees a checker. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_free(checker: *mut Checker) {
    if !checker.is_null() {
        // SAFETY: By the contract, it came from `Box::into_raw` and is not used again.
        drop(unsafe { Box::from_raw(checker) });
    }
}

/// Sets an option of `foldcheck check`, named without its dashes, such as "timeout" to "2s". `value`
/// is NULL if the option takes none. The next check reports an option that is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_set_option(
    checker: *mut Checker,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    // SAFETY: The pointers keep the contract.
    let (checker, name, value) = unsafe { (checker.as_mut(), word(name), word(value)) };
    guarded(checker, |checker| Some(checker.set_option(name?, value)))
}

/// Loads ops and types from the text of an IRDL file, and their meanings from MLIR functions, as
/// `--irdl` and `--semantics` do. Either may be NULL. After an error, nothing has been loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_load_dialect(
    checker: *mut Checker,
    irdl: *const c_char,
    meanings: *const c_char,
) -> Status {
    // SAFETY: The pointers keep the contract.
    let (checker, irdl, meanings) = unsafe { (checker.as_mut(), bytes(irdl), bytes(meanings)) };
    guarded(checker, |checker| {
        Some(checker.load_dialect(irdl, meanings))
    })
}

/// Gives an op that was loaded from IRDL a trait, such as "pure" or "terminator". From then on it has
/// only the traits that it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_add_trait(
    checker: *mut Checker,
    op: *const c_char,
    name: *const c_char,
) -> Status {
    // SAFETY: The pointers keep the contract.
    let (checker, op, name) = unsafe { (checker.as_mut(), word(op), word(name)) };
    guarded(checker, |checker| Some(checker.add_trait(&op?, &name?)))
}

/// Gives an op that was loaded from IRDL a verifier, which runs once its IRDL constraints hold.
/// `data` is passed to it, and must last as long as the checker is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_add_verifier(
    checker: *mut Checker,
    op: *const c_char,
    verifier: Verifier,
    data: *mut c_void,
) -> Status {
    // SAFETY: The pointers keep the contract.
    let (checker, op) = unsafe { (checker.as_mut(), word(op)) };
    guarded(checker, |checker| {
        let (op, function) = (op?, verifier?);
        Some(checker.add_verifier(&op, Box::leak(Box::new(Callback { function, data }))))
    })
}

/// Checks that each function of `after` refines the one of the same name in `before`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_check(
    checker: *mut Checker,
    before: *const c_char,
    after: *const c_char,
) -> Status {
    // SAFETY: The pointers keep the contract.
    let (checker, before, after) = unsafe { (checker.as_mut(), bytes(before), bytes(after)) };
    guarded(checker, |checker| Some(checker.check(before?, after?)))
}

/// What the last call has to say to a person: its error, or the verdicts with any counterexamples.
/// It is never NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_message(checker: *const Checker) -> *const c_char {
    // SAFETY: The pointer keeps the contract.
    let checker = unsafe { checker.as_ref() };
    let message = checker.map(|checker| checker.last.message.as_c_str());
    message.unwrap_or(c"error: the checker is NULL").as_ptr()
}

/// How many verdicts the last call gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_count(checker: *const Checker) -> usize {
    // SAFETY: The pointer keeps the contract.
    unsafe { checker.as_ref() }.map_or(0, |checker| checker.last.functions.len())
}

/// The function that verdict number `index` is about, or NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_function(
    checker: *const Checker,
    index: usize,
) -> *const c_char {
    // SAFETY: The pointer keeps the contract.
    field(unsafe { checker.as_ref() }, index, |result| &result.name)
}

/// That verdict, such as "proved" or "refuted", or NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_verdict(checker: *const Checker, index: usize) -> *const c_char {
    // SAFETY: The pointer keeps the contract.
    field(unsafe { checker.as_ref() }, index, |result| &result.verdict)
}

/// That verdict with all the fields of `--format json`, or NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foldcheck_json(checker: *const Checker, index: usize) -> *const c_char {
    // SAFETY: The pointer keeps the contract.
    field(unsafe { checker.as_ref() }, index, |result| &result.json)
}

fn field(
    checker: Option<&Checker>,
    index: usize,
    choose: fn(&FunctionResult) -> &CString,
) -> *const c_char {
    let result = checker.and_then(|checker| checker.last.functions.get(index));
    result.map_or(ptr::null(), |result| choose(result).as_ptr())
}

/// Runs `work`, which gives `None` for a missing argument, and keeps its results. No panic gets out.
fn guarded(
    checker: Option<&mut Checker>,
    work: impl FnOnce(&mut Checker) -> Option<Results>,
) -> Status {
    let Some(checker) = checker else {
        return Status::BadInput;
    };
    checker.last = match panic::catch_unwind(AssertUnwindSafe(|| work(checker))) {
        Ok(results) => results.unwrap_or_else(|| Results::misuse("an argument is NULL")),
        Err(payload) => {
            let message = Failure::of_panic(&*payload).message;
            Results::without_verdicts(foldcheck::Status::Internal, message)
        }
    };
    match checker.last.status {
        foldcheck::Status::Success => Status::Ok,
        foldcheck::Status::Failure => Status::Fault,
        foldcheck::Status::Usage => Status::BadInput,
        foldcheck::Status::Undecided => Status::Undecided,
        foldcheck::Status::Internal => Status::InternalError,
    }
}

/// `text` must be NULL, or end in a zero byte and stay as it is for `'a`.
unsafe fn bytes<'a>(text: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: It is not NULL, and the caller promises the rest.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

/// `text` must be NULL, or end in a zero byte.
unsafe fn word(text: *const c_char) -> Option<String> {
    // SAFETY: The caller promises that, and the bytes are copied at once.
    unsafe { bytes(text) }.map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

struct Callback {
    function: unsafe extern "C" fn(*const Op, *mut c_void) -> *const c_char,
    data: *mut c_void,
}

// SAFETY: `data` is only handed to `function`, which by its contract may be called from any thread.
unsafe impl Sync for Callback {}

impl CustomTrait for Callback {
    fn name(&self) -> &str {
        "verifier"
    }

    fn verify_regions(&self, module: &Module, op: foldcheck_ir::Op) -> Result<(), String> {
        /// One lock for all verifiers, since several may share their data.
        static TURN: Mutex<()> = Mutex::new(());
        let context = module.context();
        let spell = |types: &[Type]| -> Vec<CString> {
            Vec::from_iter(types.iter().map(|&ty| c_string(context.display_type(ty))))
        };
        let attributes = module.all_attributes(op).into_iter();
        let (names, values) = attributes
            .map(|(name, value)| (c_string(name), c_string(context.display_attr(value))))
            .unzip();
        let (operands, results) = (module.operand_types(op), module.result_types(op));
        let texts: [Vec<CString>; 4] = [spell(&operands), spell(&results), names, values];
        let [operands, results, names, values] =
            (texts.each_ref()).map(|list| Vec::from_iter(list.iter().map(|text| text.as_ptr())));
        let name = c_string(module.op_name(op));
        let view = Op {
            name: name.as_ptr(),
            operand_count: operands.len(),
            operand_types: operands.as_ptr(),
            result_count: results.len(),
            result_types: results.as_ptr(),
            attribute_count: names.len(),
            attribute_names: names.as_ptr(),
            attribute_values: values.as_ptr(),
        };
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: All that `view` points to outlives the call, and the function returns NULL or a text.
        unsafe { word((self.function)(&view, self.data)) }.map_or(Ok(()), Err)
    }
}
