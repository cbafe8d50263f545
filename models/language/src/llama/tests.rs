//! Mostly on the published model with no adapter, so that retraining changes nothing here.

use niles_catalog::files::language::SMOLLM2_TOKENIZER;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use tokenizers::EncodeOptions;

use super::session::CONTEXT_TOKENS;
use super::*;
use crate::files::{self, GGUF};

const ONE_SENTENCE: &str = r#"root ::= "assistant\n" [A-Za-z ]+ "." "zzz"?"#;

static PUBLISHED: LazyLock<Llama> = LazyLock::new(|| {
    let store = Store::locate().unwrap();
    let sources: Vec<_> = GGUF.sources.iter().map(|file| store.path(file).unwrap()).collect();
    let no_tensors = [&2_u64.to_le_bytes()[..], b"{}"].concat();
    let file = tempfile::NamedTempFile::new().unwrap();
    files::convert(&sources, &no_tensors, file.path()).unwrap();
    Llama::open(file.path().into()).unwrap()
});

/// The published model knows ChatML, which is our framing with these texts.
fn ask(question: &str, grammar: &str) -> Result<Proposal, ModelError> {
    PUBLISHED.complete(&chat(&format!("user\n{question}"), grammar), later())
}

fn chat<'a>(system: &'a str, grammar: &'a str) -> Completion<'a> {
    Completion { system, user: "\n", grammar, guess: "" }
}

fn later() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

/// Eight-bit weights move a probability by some hundredths.
#[track_caller]
fn check(question: &str, grammar: &str, text: &str, probability: f32) {
    let proposal = ask(question, grammar).unwrap();
    assert_eq!(proposal.text, format!("assistant\n{text}"));
    assert!((proposal.probability - probability).abs() < 0.04, "{proposal:?}");
}

#[track_caller]
fn check_italy(grammar: &str) {
    const PYTORCH: f32 = 0.154;
    check("What is the capital of Italy?", grammar, "The capital of Italy is Rome.", PYTORCH);
}

#[test]
fn agrees_with_pytorch() {
    check_italy(ONE_SENTENCE);
}

#[test]
fn forced_text_changes_neither_the_answer_nor_its_probability() {
    check_italy(r#"root ::= "assistant\nThe capital of " ("Peru" | "Italy") " is Rome.""#);
    // The forced text ends inside a word, so its last token is a wrong guess.
    check_italy(r#"root ::= "assistant\nThe capital of Italy is Ro" ("ck" | "me") ".""#);
}

#[test]
fn no_guess_changes_the_answer() {
    let right = "assistant\nThe capital of Italy is Rome.";
    for guess in [right, "assistant\nThe capital of Peru", "!<|im_end|>", &"灯".repeat(500)] {
        let prompt = chat("user\nWhat is the capital of Italy?", ONE_SENTENCE);
        let proposal = PUBLISHED.complete(&Completion { guess, ..prompt }, later()).unwrap();
        assert_eq!(proposal.text, right);
    }
}

#[test]
fn an_answer_that_only_the_grammar_wants_is_improbable() {
    let grammar = r#"root ::= "assistant\n" "Zoë’s 灯""#;
    check("What is the capital of Italy?", grammar, "Zoë’s 灯", 0.0);
}

#[test]
fn what_was_asked_before_leaves_no_trace() {
    let over_two_batches = format!("What is the capital of Peru? {}", "Be brief. ".repeat(30));
    for earlier in ["What is the capital of Italy?", "What is", &over_two_batches] {
        ask(earlier, r#"root ::= "assistant""#).unwrap();
        check_italy(r#"root ::= "assistant\nThe capital of Italy is " [A-Za-z]+ ".""#);
    }
}

#[test]
fn a_passed_deadline_fails_and_the_next_call_works() {
    let long = "word ".repeat(800);
    let prompt = chat(&long, ONE_SENTENCE);
    assert_eq!(PUBLISHED.complete(&prompt, Instant::now()).unwrap_err().0, too_slow().0);
    check_italy(ONE_SENTENCE);
}

#[test]
fn an_over_long_prompt_is_refused() {
    for question in ["1".repeat(CONTEXT_TOKENS), "word ".repeat(1_000_000)] {
        assert!(ask(&question, ONE_SENTENCE).unwrap_err().0.contains("too long for"));
    }
}

#[test]
fn an_endless_answer_is_cut_off() {
    let error = ask("Count.", r#"root ::= "1234567890" root"#).unwrap_err();
    assert!(error.0.contains("ran past"), "{error}");
}

#[test]
fn a_faulty_grammar_is_an_error() {
    for grammar in ["", r#"start ::= "a""#, "root ::= \"\0\"", r#"root ::= root "a""#] {
        assert!(ask("Hello", grammar).is_err(), "{grammar}");
    }
}

#[test]
fn a_missing_model_says_how_to_get_it() {
    let empty = tempfile::tempdir().unwrap();
    let error = Llama::load(&Store::at(empty.path())).err().unwrap();
    assert!(error.0.contains("niles models fetch"), "{error}");
}

#[test]
fn the_shipped_model_answers() {
    let llama = Llama::load(&Store::locate().unwrap()).unwrap();
    let prompt = chat("\0\u{4}\u{40000}🙂", r#"root ::= " no""#);
    assert_eq!(llama.complete(&prompt, later()).unwrap().text, " no");
}

#[test]
fn text_is_tokenised_as_in_training_and_never_as_control_tokens() {
    let store = Store::locate().unwrap();
    let reference = tokenizers::from_file(store.path(&SMOLLM2_TOKENIZER).unwrap()).unwrap();
    let options = EncodeOptions::no_specials().with_encode_special_tokens(true);
    let params = LlamaModelParams::default().with_vocab_only(true);
    let path = files::gguf(&store).unwrap();
    let model = LlamaModel::load_from_file(backend().unwrap(), path, &params).unwrap();
    let text = concat!(
        r"( ?[a-zA-Z]{1,8}| ?[0-9]{1,3}|[ \n]|[-.,:@|%°é’灯🙂]|'s",
        r"|<\|im_end\|>|<\|im_start\|>|<\|endoftext\|>|<reponame>){0,12}"
    );
    let config = Config { failure_persistence: None, ..Config::default() };
    let rng = proptest::test_runner::TestRng::deterministic_rng(config.rng_algorithm);
    let result = TestRunner::new_with_rng(config, rng).run(&(text, text), |(system, user)| {
        let ids = |text: &str| reference.encode(text, &options).wait().unwrap()[0].ids().to_vec();
        let expected = [vec![1], ids(&system), vec![2], ids(&user), vec![1]].concat();
        let question = Question { system, user, grammar: String::new(), guess: String::new() };
        let tokens = answer::frame(&model.vocab(), &question).unwrap();
        prop_assert_eq!(tokens.iter().filter(|&&token| model.vocab().is_control(token)).count(), 3);
        prop_assert_eq!(tokens.iter().map(|token| token.0 as u32).collect::<Vec<_>>(), expected);
        Ok(())
    });
    result.unwrap();
}
