//! Parts that many topics use.

use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("the", "the | my | our | this | that | a | an | some"),
    ("want", "(i | we) (want | need | would like | would love | would prefer)
        | (id | wed) (like | love | prefer) | (can | could | may) i (have | get) | give (me | us)
        | let (me | us) have | (i am | im) (needing | wanting)
        | (i | we)? (gotta | have to | need to | must) (have | get) | ill (have | need | take)
        | have | get | make | want | need"),
    ("be", "((should | needs to | need to | must | could | to) be | to | be)?
        (turned | switched | set | put | shut | powered | made | changed)?"),
    ("set", "set | change | turn | put | make | adjust | switch | bring | get | move | take | dial
        | reset | alter"),
    ("where", "{target: (in | inside | on | at | for | of | throughout | around | across | except
        | but | apart) _+ | upstairs | downstairs | outside | here | everywhere else? | all over _*}"),
    ("tell", "(tell | give | show | read) (me | us)? | let (me | us) know | do you (know | have)
        | check | find out | (i | we) (want | need | would like) to know | id like to know | know
        | see | say | (can | could | may) i (know | have | get) | get me? | look up | remind me"),
    ("what_is", "<tell>? (what (is | are) | whats | what | how is | hows | how are) | <tell>"),
    ("at_present", "currently | still | now | right now | at the moment | presently | at present"),
];
