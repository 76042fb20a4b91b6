//! The labels and texts of an answer, in the order of the command line, which clap's derived parser does not keep.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};

pub enum Part {
    Label(String),
    Text(String),
}

pub struct Given(pub Vec<Part>);

impl Args for Given {
    fn augment_args(command: Command) -> Command {
        let many = |name| Arg::new(name).long(name).action(ArgAction::Append);
        let choose = "Choose options; each goes to the first question that offers it and can still take it";
        let text = "Answer the first question that has no answer yet in your own words, or ask for changes to a plan";
        command
            .arg(many("choose").value_name("LABEL").num_args(1..).help(choose))
            .arg(many("text").value_name("TEXT").allow_hyphen_values(true).help(text))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let placed = |name, part: fn(String) -> Part| {
            let values = matches.get_many::<String>(name).into_iter().flatten().cloned().map(part);
            matches.indices_of(name).into_iter().flatten().zip(values)
        };
        let mut parts: Vec<_> = placed("choose", Part::Label).chain(placed("text", Part::Text)).collect();
        parts.sort_by_key(|(at, _)| *at);
        Ok(Self(parts.into_iter().map(|(_, part)| part).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}
