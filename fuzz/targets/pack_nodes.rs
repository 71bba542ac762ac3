#![no_main]
wayworld_fuzz::target!(pack_nodes);
