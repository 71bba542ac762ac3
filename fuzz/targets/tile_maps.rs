#![no_main]
wayworld_fuzz::target!(tile_maps);
