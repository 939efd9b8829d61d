-- The kinds of scene. Each is a function that prepares a place and passes it to a callback.
-- On the surface, a walk crosses `ground` between two `levels`, through air or `medium`, towards
-- more than `wanted` nodes of `ahead`. Nodes are given as name patterns.
local here = minetest.get_modpath("tour")
local surface = dofile(here .. "/surface.lua")
local underground = dofile(here .. "/underground.lua")

return {
	forest = surface({
		biome = "deciduous_forest", ground = "with_grass", ahead = "tree$", levels = {5, 25},
	}),
	desert = surface({
		biome = "desert", ground = "desert_sand", ahead = "cactus", levels = {6, 25},
	}),
	snow = surface({biome = "taiga", ground = "snow", ahead = "pine_tree", levels = {6, 25}}),
	beach = surface({
		biome = "grassland_ocean", ground = ":sand$", ahead = "water", levels = {1, 3},
		coast = true, wanted = 150,
	}),
	underwater = surface({
		biome = "savanna_ocean", ground = "", ahead = "coral", levels = {-7, -3},
		medium = "default:water_source", pitch = 0.3, wanted = 60,
	}),
	night = surface({
		biome = "grassland", ground = "with_grass", ahead = "grass_", levels = {6, 25},
		time = 0.93, light = 0.27, pitch = -0.22,
	}),
	lava = underground.lava_cave,
	mine = underground.mine,
}
