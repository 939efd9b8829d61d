-- Poses the player for the frame that request.txt names, and reports the view in state.json.
local here = minetest.get_modpath("tour")
local world = minetest.get_worldpath()
local scenes = dofile(here .. "/scenes.lua")
local camera = dofile(here .. "/camera.lua")

local MARKER_COLOURS = {"#0000ff", "#00ff00", "#ff0000"}
local HOTBAR = {
	"default:pick_steel", "default:axe_stone", "default:shovel_steel", "default:sword_steel",
	"default:torch 37", "default:apple 9", "default:cobble 64", "default:wood 22",
}

local player, marker, kind, scene, last_tick

-- Chat would be drawn over the footage.
function minetest.send_join_message() end
function minetest.get_server_status() end

minetest.register_on_player_hpchange(function() return 0 end, true)

minetest.register_on_joinplayer(function(joined)
	player = joined
	player:set_physics_override({gravity = 0, speed = 0})
	-- Clouds drift by the wall clock, which would make them jitter between frames.
	player:set_clouds({speed = {x = 0, z = 0}})
	player:get_inventory():set_list("main", HOTBAR)
	marker = player:hud_add({
		hud_elem_type = "image", position = {x = 1, y = 1}, alignment = {x = -1, y = -1},
		scale = {x = -0.7, y = -2}, text = "blank.png",
	})
end)

local function enter(ready)
	scene = ready
	local items = table.copy(HOTBAR)
	local held = math.random(4)
	items[1], items[held] = items[held], items[1]
	player:get_inventory():set_list("main", items)
	minetest.set_timeofday(scene.time)
	player:override_day_night_ratio(scene.light)
	camera.pose(player, scene, 0)
	-- Left alone, the server sends terrain only once the camera faces it.
	local low, high = (scene.low / 16):floor(), (scene.high / 16):floor()
	for x = low.x, high.x do for y = low.y, high.y do for z = low.z, high.z do
		player:send_mapblock(vector.new(x, y, z))
	end end end
end

local function read_request()
	local file = io.open(world .. "/request.txt")
	if not file then return end
	local tick, wanted, progress = file:read("*a"):match("(%d+) (%a+) (%S+)")
	file:close()
	return tonumber(tick), wanted, tonumber(progress)
end

minetest.register_globalstep(function()
	local tick, wanted, progress = read_request()
	if not player or not tick or tick == last_tick then return end
	if wanted ~= kind then
		kind, scene = wanted, nil
		math.randomseed(tonumber(minetest.get_mapgen_setting("seed")) * 10000 + tick)
		scenes[kind](enter)
	end
	if not scene then return end
	last_tick = tick
	local in_view = camera.nodes_in_view(camera.pose(player, scene, progress))
	player:set_breath(10 - math.floor(progress * 4) * (kind == "underwater" and 1 or 0))
	local state = assert(io.open(world .. "/state.json", "w"))
	state:write(minetest.write_json({in_view = in_view}))
	state:close()
	-- The marker changes last: once it is on screen, so is the pose.
	local colour = MARKER_COLOURS[tick % 3 + 1]
	player:hud_change(marker, "text", "default_stone.png^[colorize:" .. colour .. ":255")
end)
