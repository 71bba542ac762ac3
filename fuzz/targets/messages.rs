#![no_main]
wayworld_fuzz::target!(messages);
