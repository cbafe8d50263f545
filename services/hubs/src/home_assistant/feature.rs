//! The bits of `supported_features`, by domain.

/// A valve's first four bits are the same.
pub mod cover {
    pub const OPEN: u64 = 1;
    pub const CLOSE: u64 = 2;
    pub const POSITION: u64 = 4;
    pub const TILT: u64 = 16 | 32;
}

pub mod fan {
    pub const SPEED: u64 = 1;
}

pub mod climate {
    pub const ON: u64 = 256;
}

pub mod media {
    pub const PAUSE: u64 = 1;
    pub const VOLUME: u64 = 4;
    pub const ON: u64 = 128;
    pub const OFF: u64 = 256;
    pub const PLAY_MEDIA: u64 = 512;
    pub const BROWSE: u64 = 131_072;
    pub const SEARCH: u64 = 4_194_304;
}

pub mod vacuum {
    pub const STOP: u64 = 8;
    pub const CLEAN_AREA: u64 = 16384;
}

pub mod todo {
    pub const UPDATE: u64 = 4;
}
