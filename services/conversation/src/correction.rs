//! A turn that corrects the one before it: "no, the desk lamp".

use niles_core::{Action, Change, Context, OwnAction, Selection, Understanding};
use niles_local::opens_entrance;
use niles_rules::read;

use crate::Conversation;
use crate::places::Memory;

impl Conversation {
    /// Takes back the last turn's change, and makes the one that was meant. No entrance moves on so
    /// few words.
    pub(crate) fn correction(
        &self,
        text: &str,
        memory: &Memory,
        context: &Context<'_>,
    ) -> Option<Vec<Action>> {
        let undo = vec![Action::Own(OwnAction::Undo)];
        if !memory.undoable || opens_entrance(&undo, context) {
            return None;
        }
        if self.router.is_rejection(text) {
            return Some(undo);
        }
        let text = self.router.correction(&memory.heard, text, context)?;
        let by_grammar = |text: &str, context: &Context| self.router.understand(text, context);
        let as_rule = || {
            let text = self.router.without_opening(&text);
            read::rule(text, context, &self.executor.almanac(), &by_grammar)
        };
        let Understanding::Actions(meant) = by_grammar(&text, context).or_else(as_rule)? else {
            return None;
        };
        if meant.iter().any(Action::only_reads) || opens_entrance(&meant, context) {
            return None;
        }
        // New music replaces the old by itself.
        let is_replaced = player(&meant).is_some() && player(&meant) == player(context.last);
        Some(if is_replaced { meant } else { [undo, meant].concat() })
    }
}

/// The player on which `actions` put something, if that is all they do.
fn player(actions: &[Action]) -> Option<&Selection> {
    match actions {
        [Action::Control { target, change: Change::Play(_) }] => Some(target),
        _ => None,
    }
}
