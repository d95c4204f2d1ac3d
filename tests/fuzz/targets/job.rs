//! Any text is refused with a message, or gives a plan that can be emitted.

#![no_main]

use std::collections::BTreeMap;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let checked = jobc::job::check("job.json", text, &BTreeMap::from([("a".into(), "$".into())]));
    assert_eq!(checked.plan.is_none(), checked.diagnostics.has_errors());
    assert_eq!(checked.diagnostics.render(false).is_empty(), checked.diagnostics.to_json().is_empty());
    if let Some(plan) = checked.plan {
        // This parses the code in order to print it.
        jobc::emit::main_rs("job", &plan);
    }
});
