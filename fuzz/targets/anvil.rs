#![no_main]
wayworld_fuzz::target!(anvil);
