//! What an answer means. Nothing here waits or sends.

use reqwest::StatusCode;

use crate::Result;
use crate::format::json::path::{Segment, find, scalar_text, spell};
use crate::params::Params;

/// The value that an answer must hold to count as a success.
#[derive(Clone, Copy)]
pub struct SuccessWhen {
    pub path: &'static [Segment],
    /// JSON text, such as `0` or `"ok"`, as a template. A number or boolean also matches its spelling in a string.
    pub equals: &'static str,
}

/// A [`SuccessWhen`] with its parameters filled in.
pub(super) struct Expectation {
    path: &'static [Segment],
    json: String,
}

impl SuccessWhen {
    pub(super) fn prepare(&self, params: &Params) -> Result<Expectation> {
        Ok(Expectation { path: self.path, json: params.body(self.equals, Some("application/json"))?.trim().to_owned() })
    }
}

impl Expectation {
    fn holds_in(&self, body: &str) -> bool {
        let Ok(Some(found)) = find(body, self.path) else { return false };
        let (found, wanted) = (scalar_text(found), scalar_text(&self.json));
        // Whole numbers are compared as text, since large ones round to the same float.
        let same_decimal = || {
            (found.contains('.') || wanted.contains('.'))
                && matches!((found.parse::<f64>(), wanted.parse::<f64>()), (Ok(a), Ok(b)) if a == b)
        };
        found == wanted || same_decimal()
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Acknowledged,
    Retry,
    TooLarge,
    /// The records are at fault.
    Refused,
    /// To be sent again, unchanged, to the `Location`.
    Moved,
    /// With what the status alone does not tell.
    Failed(String),
}

/// Judges the target's answer to a batch. `after_unknown`: an earlier attempt may have been carried out.
pub(super) fn verdict(status: StatusCode, body: &str, expected: Option<&Expectation>, after_unknown: bool) -> Verdict {
    const OVERRULE: &str = "if that is how this target says yes, set successWhen";
    match (status.as_u16(), expected) {
        (200..=299, Some(expected)) if expected.holds_in(body) => Verdict::Acknowledged,
        (200..=299, Some(Expectation { path, json })) => {
            Verdict::Failed(format!("successWhen needs `{}` to be {json}", spell(path)))
        }
        (207, None) => Verdict::Failed(format!("some of the records may have failed; {OVERRULE}")),
        (200..=299, None) if reports_failure(body) => {
            Verdict::Failed(format!("its body reports a failure; {OVERRULE}"))
        }
        (200..=299, None) => Verdict::Acknowledged,
        // The target may still be working on the first attempt under this idempotency key.
        (409, _) if after_unknown => Verdict::Retry,
        (400 | 409 | 422, _) => Verdict::Refused,
        (413, _) => Verdict::TooLarge,
        (307 | 308, _) => Verdict::Moved,
        (301..=303, _) => Verdict::Failed("following it would drop the records; put the final address in url".into()),
        _ if is_passing(status) => Verdict::Retry,
        _ => Verdict::Failed(advice(status).into()),
    }
}

/// The keys at the top of an answer that say that it failed, and with which value, in quotes or not.
const FAILURE_FLAGS: [(&str, &str); 2] = [("success", "false"), ("errors", "true")];

pub(crate) fn is_failure_flag(key: &str, json: &str) -> bool {
    FAILURE_FLAGS.iter().any(|&(flag, value)| key == flag && scalar_text(json) == value)
}

/// Whether a body is a JSON object with such a flag.
pub(crate) fn reports_failure(body: &str) -> bool {
    FAILURE_FLAGS.iter().any(|&(key, _)| {
        body.contains(key) && matches!(find(body, &[Segment::Key(key)]), Ok(Some(json)) if is_failure_flag(key, json))
    })
}

/// Whether the same request may well succeed later.
pub(super) fn is_passing(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 425 | 429 | 500 | 502..=599)
}

/// Whether a passing status leaves open that the request was carried out, as a gateway's timeout does.
pub(super) fn leaves_outcome_unknown(status: StatusCode) -> bool {
    status.is_server_error() && status != StatusCode::SERVICE_UNAVAILABLE
}

/// What to change after a status that no retry will mend.
pub(super) fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401 | 403 => "check the credentials and what they may do",
        404 | 410 => "check the address",
        405 | 501 => "check the method",
        407 => "check the proxy's credentials in HTTP_PROXY or HTTPS_PROXY",
        415 => "check the Content-Type header",
        _ => "check the address, method and headers",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(status: u16, body: &str, equals: Option<&'static str>, after_unknown: bool) -> Verdict {
        let path = &[Segment::Key("r"), Segment::Index(1)];
        let expected = equals.map(|equals| SuccessWhen { path, equals }.prepare(&Params::default()).unwrap());
        verdict(StatusCode::from_u16(status).unwrap(), body, expected.as_ref(), after_unknown)
    }

    #[test]
    fn every_status_has_its_action() {
        for status in 100..1000 {
            let verdict = judge(status, "", None, false);
            match status {
                200..=206 | 208..=299 => assert_eq!(verdict, Verdict::Acknowledged),
                408 | 425 | 429 | 500 | 502..=599 => assert_eq!(verdict, Verdict::Retry),
                400 | 409 | 422 => assert_eq!(verdict, Verdict::Refused),
                413 => assert_eq!(verdict, Verdict::TooLarge),
                307 | 308 => assert_eq!(verdict, Verdict::Moved),
                _ => assert!(matches!(verdict, Verdict::Failed(_)), "{status}"),
            }
        }
        assert_eq!(judge(409, "", None, true), Verdict::Retry);
        assert_eq!(judge(422, "", None, true), Verdict::Refused);
    }

    #[test]
    fn only_a_top_level_flag_makes_a_false_success() {
        for body in [r#"{"success":false}"#, r#" {"took": 3, "errors" : true, "items": []}"#, r#"{"success":"false"}"#]
        {
            assert!(matches!(judge(200, body, None, false), Verdict::Failed(_)), "{body}");
        }
        for body in ["success false", r#"{"success":true,"errors":[]}"#, r#"{"row":{"success":false}}"#] {
            assert_eq!(judge(200, body, None, false), Verdict::Acknowledged, "{body}");
        }
    }

    #[test]
    fn success_when_alone_decides() {
        let holds = |found: &str, equals| {
            judge(207, &format!(r#"{{"success":false,"r":[9,{found}]}}"#), Some(equals), false) == Verdict::Acknowledged
        };
        assert!(holds("0", "0") && holds("\"0\"", "0") && holds("0.0", "0") && holds(r#""\u006fk""#, "\"ok\""));
        assert!(!holds("1", "0") && !holds("null", "0") && !holds("9007199254740993", "9007199254740992"));
        for body in ["", "<html>", r#"{"r":[0]}"#, r#"{"r":{"1":0}}"#] {
            assert!(matches!(judge(200, body, Some("0"), false), Verdict::Failed(_)), "{body}");
        }
    }
}
