//! What the benchmark says to the demo house. All of it is model-written.

/// A request, and the device, attribute and JSON value that it must leave.
pub type Case = (&'static str, &'static str, &'static str, &'static str);

/// The second fifteen have the replies of the first, in other words, so those are cached.
pub const COMMANDS: [Case; 30] = [
    ("switch the desk lamp on", "light.desk_lamp", "on", "true"),
    ("set the desk lamp to forty percent", "light.desk_lamp", "brightness", "40"),
    ("desk lamp off", "light.desk_lamp", "on", "false"),
    ("lower the kitchen blind", "cover.kitchen_blind", "position", "0"),
    ("open the kitchen blind", "cover.kitchen_blind", "position", "100"),
    ("turn on the bedside lamp", "light.bedside_lamp", "on", "true"),
    ("turn the bedside lamp off", "light.bedside_lamp", "on", "false"),
    ("set the thermostat to twenty two degrees", "climate.thermostat", "target", "22"),
    ("set the heating to seventeen degrees", "climate.thermostat", "target", "17"),
    ("switch on the ceiling fan", "fan.ceiling_fan", "on", "true"),
    ("turn the ceiling fan off", "fan.ceiling_fan", "on", "false"),
    ("turn on the television", "media.television", "on", "true"),
    ("turn off the television", "media.television", "on", "false"),
    ("turn off the kitchen lights", "light.kitchen_spotlights", "on", "false"),
    ("turn the kitchen lights on", "light.kitchen_spotlights", "on", "true"),
    ("put the desk lamp on", "light.desk_lamp", "on", "true"),
    ("switch off the desk lamp", "light.desk_lamp", "on", "false"),
    ("dim the desk lamp to forty percent", "light.desk_lamp", "brightness", "40"),
    ("shut the kitchen blind", "cover.kitchen_blind", "position", "0"),
    ("raise the kitchen blind", "cover.kitchen_blind", "position", "100"),
    ("switch the bedside lamp on", "light.bedside_lamp", "on", "true"),
    ("bedside lamp off", "light.bedside_lamp", "on", "false"),
    ("set the heating to twenty two degrees", "climate.thermostat", "target", "22"),
    ("set the thermostat to seventeen", "climate.thermostat", "target", "17"),
    ("turn the ceiling fan on", "fan.ceiling_fan", "on", "true"),
    ("switch off the ceiling fan", "fan.ceiling_fan", "on", "false"),
    ("switch the television on", "media.television", "on", "true"),
    ("switch the television off", "media.television", "on", "false"),
    ("kitchen lights off", "light.kitchen_spotlights", "on", "false"),
    ("switch on the kitchen lights", "light.kitchen_spotlights", "on", "true"),
];

/// Each first half is said with each of its second halves. All but the last two are whole
/// commands. The second halves begin with stops, fricatives, nasals, glides and vowels.
pub const HALVES: [(&str, [&str; 10]); 10] = [
    ("desk lamp on", LATER),
    ("desk lamp off", LATER),
    ("kitchen lights on", MORE),
    ("kitchen lights off", LATER),
    ("turn on the fan", LATER),
    ("turn off the TV", LATER),
    ("all lights off", BUT),
    ("dim the desk lamp", MORE),
    ("set a timer for", LENGTHS),
    ("turn on the", THINGS),
];

const LATER: [&str; 10] = [
    "when I leave",
    "at sunset",
    "tomorrow",
    "for an hour",
    "before bed",
    "if it rains",
    "soon",
    "half past six",
    "later",
    "next week",
];
const MORE: [&str; 10] = [
    "to half",
    "a little",
    "for me",
    "slowly",
    "then off",
    "halfway",
    "please",
    "by ten",
    "right now",
    "just a bit",
];
const BUT: [&str; 10] = [
    "except here",
    "but one",
    "upstairs",
    "downstairs",
    "in the hall",
    "save this one",
    "first",
    "outside",
    "though",
    "not yet",
];
const LENGTHS: [&str; 10] = [
    "an hour",
    "two hours",
    "three hours",
    "five minutes",
    "six minutes",
    "eight minutes",
    "nine minutes",
    "ten minutes",
    "half an hour",
    "one hour",
];
const THINGS: [&str; 10] = [
    "desk lamp",
    "hall light",
    "ceiling fan",
    "TV",
    "arc lamp",
    "path lights",
    "mirror light",
    "heating",
    "spotlights",
    "fan",
];

/// What is interrupted. It has no pause in which Niles would be silent anyway.
pub const ENDLESS: &str = "Tomorrow will be mainly overcast in the morning and rainy over the \
    whole region by evening when a mild wind will arrive from the west.";

/// Each of these is said with each of the endings.
pub const OWN_NAME: [&str; 10] = [
    "Niles,",
    "Niles here,",
    "I am Niles,",
    "They call me Niles,",
    "Hey Niles,",
    "Just say Niles,",
    "Niles is on,",
    "Okay Niles,",
    "This is Niles,",
    "Niles, Niles,",
];
pub const OWN_NAME_ENDINGS: [&str; 5] =
    ["lights off", "stop", "desk lamp on", "says Niles", "hello"];

/// Talk that is not for Niles, some of it close to the name.
pub const TALK: [&str; 8] = [
    "We walked for miles along the river before it began to rain.",
    "She keeps the nails and the tiles in a box under the stairs.",
    "Nobody knew why the nine o'clock train had been cancelled.",
    "He smiles whenever somebody mentions the old house.",
    "The files were on the table all night, next to the lamp.",
    "I think we should leave a little earlier on Friday.",
    "It was a nice idea, but the shop had already closed.",
    "Meanwhile the others were still looking for somewhere to eat.",
];

/// Requests that the grammar leaves to Niles's own model, and that it takes without a question.
pub const INDIRECT: [Case; 16] = [
    ("I can't see a thing in the study", "light.desk_lamp", "on", "true"),
    ("I'm finished with the desk lamp", "light.desk_lamp", "on", "false"),
    ("I'm freezing", "climate.thermostat", "target", "21"),
    ("we could do with some light in the hall", "light.hall_light", "on", "true"),
    ("nobody needs the hall light any more", "light.hall_light", "on", "false"),
    ("whack the heating up", "climate.thermostat", "target", "22"),
    ("get the ceiling fan going", "fan.ceiling_fan", "on", "true"),
    ("the bathroom is pitch black", "light.mirror_light", "on", "true"),
    ("I'm done in the bathroom, lose the light", "light.mirror_light", "on", "false"),
    ("give us some privacy in the kitchen", "cover.kitchen_blind", "position", "0"),
    ("the path lights would be handy", "light.path_lights", "on", "true"),
    ("enough of the path lights", "light.path_lights", "on", "false"),
    ("the kitchen is glaring", "light.kitchen_spotlights", "brightness", "90"),
    ("get the television going", "media.television", "on", "true"),
    ("I'm shivering", "climate.thermostat", "target", "23"),
    ("get rid of the kitchen lights", "light.kitchen_spotlights", "on", "false"),
];
