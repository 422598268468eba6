//! What a C caller has set up, and the results that it may still point into.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt::Display;

use foldcheck::{Answer, Call, Status};
use foldcheck_ir::CustomTrait;
use foldcheck_semantics::Semantics;

/// Options, dialects and the results of the last call. One thread may use it at a time.
pub struct Checker {
    semantics: Semantics,
    /// Each option, with its value if it takes one.
    options: BTreeMap<String, Option<String>>,
    pub(crate) last: Results,
}

/// What one call gave.
pub struct Results {
    pub status: Status,
    pub message: CString,
    pub functions: Vec<FunctionResult>,
}

pub struct FunctionResult {
    pub name: CString,
    pub verdict: CString,
    pub json: CString,
}

/// C would take a zero byte for the end of the text.
pub fn c_string(text: impl Display) -> CString {
    CString::new(text.to_string().replace('\0', "\\00")).expect("the zero bytes are gone")
}

impl Checker {
    pub(crate) fn new() -> Self {
        Self {
            semantics: foldcheck_dialects::standard(),
            options: BTreeMap::new(),
            last: Results::done(),
        }
    }

    pub(crate) fn set_option(&mut self, name: String, value: Option<String>) -> Results {
        self.options.insert(name, value);
        Results::done()
    }

    pub(crate) fn load_dialect(&mut self, irdl: Option<&[u8]>, meanings: Option<&[u8]>) -> Results {
        let mut call = Call::default();
        let files = [
            ("--irdl", "<irdl>", irdl),
            ("--semantics", "<meanings>", meanings),
        ];
        for (flag, name, text) in files {
            if let Some(text) = text {
                call.arguments.extend([flag.into(), name.into()]);
                call.files.insert(name.into(), text.into());
            }
        }
        match call.files.is_empty() {
            true => Results::misuse("give IRDL, meanings or both"),
            false => call.load_dialects(&mut self.semantics).into(),
        }
    }

    pub(crate) fn add_trait(&mut self, op: &str, name: &str) -> Results {
        let added = foldcheck_irdl::add_trait(self.semantics.registry_mut(), op, name);
        added.map_or_else(Results::misuse, |()| Results::done())
    }

    pub(crate) fn add_verifier(&mut self, op: &str, verifier: &'static dyn CustomTrait) -> Results {
        let added = foldcheck_irdl::add_custom_trait(self.semantics.registry_mut(), op, verifier);
        added.map_or_else(Results::misuse, |()| Results::done())
    }

    pub(crate) fn check(&self, before: &[u8], after: &[u8]) -> Results {
        let mut call = Call::default();
        call.arguments.push("check".into());
        for (name, text) in [("<before>", before), ("<after>", after)] {
            call.arguments.push(name.into());
            call.files.insert(name.into(), text.into());
        }
        let flags = self.options.iter().map(|(name, value)| match value {
            Some(value) => format!("--{name}={value}").into(),
            None => format!("--{name}").into(),
        });
        call.arguments.extend(flags);
        call.run(self.semantics.clone()).into()
    }
}

impl Results {
    fn done() -> Self {
        Self::without_verdicts(Status::Success, "")
    }

    pub fn misuse(problem: impl Display) -> Self {
        Self::without_verdicts(Status::Usage, format_args!("error: {problem}"))
    }

    pub fn without_verdicts(status: Status, message: impl Display) -> Self {
        Self {
            status,
            message: c_string(message),
            functions: Vec::new(),
        }
    }
}

impl From<Answer> for Results {
    fn from(answer: Answer) -> Self {
        #[derive(serde::Deserialize)]
        struct Line {
            function: String,
            verdict: String,
            text: String,
        }
        if let Some(failure) = answer.failure {
            return Self::without_verdicts(answer.status, failure.message);
        }
        let (mut message, mut functions) = (String::new(), Vec::new());
        for json in answer.json.lines() {
            let line: Line = serde_json::from_str(json).expect("`check` gives verdicts");
            message += &line.text;
            functions.push(FunctionResult {
                name: c_string(line.function),
                verdict: c_string(line.verdict),
                json: c_string(json),
            });
        }
        Self {
            status: answer.status,
            message: c_string(message + answer.notes.trim_end()),
            functions,
        }
    }
}
