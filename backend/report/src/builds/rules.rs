//! What `--fail-on` says must not happen.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::{Change, Metric, Trend};
use crate::comparison::Difference;

/// Rules with commas between them, such as `regression,vgprs:8,instructions:5%`. By default there
/// are none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FailOn(Vec<Rule>);

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is no rule. Use regression, worse, added, removed, or a figure with what it may get \
     worse by, such as vgprs, vgprs:8 or instructions:2.5%. The figures are {names}",
    names = figure_names().join(", ")
)]
pub struct UnknownRule(String);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Rule {
    text: String,
    condition: Condition,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Condition {
    Regression,
    Is(Trend),
    Beyond(Vec<Metric>, Allowance),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Allowance {
    Amount(u32),
    Millionths(u32),
}

impl FailOn {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn broken_by(&self, change: &Change) -> Vec<String> {
        let worse = || change.differences.iter().filter(|it| it.is_worse());
        let broken = self.0.iter().filter(|rule| match &rule.condition {
            Condition::Regression => worse().any(|it| it.figure.is_critical()),
            Condition::Is(trend) => change.trend == *trend,
            Condition::Beyond(figures, allowance) => {
                worse().any(|it| figures.contains(&it.figure) && allowance.is_passed_by(it))
            }
        });
        broken.map(|rule| rule.text.clone()).collect()
    }
}

impl Allowance {
    fn parse(text: &str) -> Option<Self> {
        let Some(percent) = text.strip_suffix('%') else {
            return text.parse().ok().map(Self::Amount);
        };
        let percent = percent.parse::<f64>().ok().filter(|it| it.is_finite() && *it >= 0.0)?;
        Some(Self::Millionths((percent * 1e4).round() as u32))
    }

    fn is_passed_by(self, difference: &Difference) -> bool {
        difference.known().is_some_and(|(before, after)| match self {
            Self::Amount(most) => before.abs_diff(after) > most,
            Self::Millionths(most) => {
                u64::from(before.abs_diff(after)) * 1_000_000 > u64::from(before) * u64::from(most)
            }
        })
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        Some(match text {
            "regression" => Self::Regression,
            "worse" => Self::Is(Trend::Worse),
            "added" => Self::Is(Trend::Added),
            "removed" => Self::Is(Trend::Removed),
            _ => {
                let (name, allowance) = text.split_once(':').unwrap_or((text, "0"));
                let figures: Vec<_> =
                    Metric::ALL.into_iter().filter(|it| it.rule_name() == name).collect();
                figures.first()?;
                Self::Beyond(figures, Allowance::parse(allowance)?)
            }
        })
    }
}

impl FromStr for FailOn {
    type Err = UnknownRule;

    fn from_str(text: &str) -> Result<Self, UnknownRule> {
        let mut rules: Vec<Rule> = Vec::new();
        for text in text.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            let condition = Condition::parse(text).ok_or_else(|| UnknownRule(text.to_owned()))?;
            rules.push(Rule { text: text.to_owned(), condition });
        }
        Ok(Self(rules))
    }
}

/// For an option that is given several times.
impl FromIterator<FailOn> for FailOn {
    fn from_iter<T: IntoIterator<Item = FailOn>>(all: T) -> Self {
        Self(all.into_iter().flat_map(|rules| rules.0).collect())
    }
}

impl Display for FailOn {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(|rule| &*rule.text).collect::<Vec<_>>().join(","))
    }
}

impl TryFrom<String> for FailOn {
    type Error = UnknownRule;

    fn try_from(text: String) -> Result<Self, UnknownRule> {
        text.parse()
    }
}

impl From<FailOn> for String {
    fn from(rules: FailOn) -> Self {
        rules.to_string()
    }
}

impl JsonSchema for FailOn {
    fn schema_name() -> Cow<'static, str> {
        "FailOn".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({
            "type": "string",
            "description": "Rules with commas between them, as `--fail-on` takes them.",
            "examples": ["regression", "regression,vgprs:8,instructions:5%"],
        })
    }
}

fn figure_names() -> Vec<String> {
    let figures = Metric::ALL.into_iter().filter(|it| it.once_allocated().is_none());
    figures.map(Metric::rule_name).collect()
}
