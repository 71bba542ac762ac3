#![no_main]
wayworld_fuzz::target!(obj);
