-- Digs lit scenes into deep stone, since natural caves are too dark to film.
local ORES = {"coal", "coal", "iron", "iron", "copper", "gold"}

local function put(pos, name, param2)
	minetest.set_node(pos, {name = name, param2 = param2})
end

local function rock()
	if math.random() > 0.1 then return "default:stone" end
	return "default:stone_with_" .. ORES[math.random(#ORES)]
end

-- Both scenes run along +z from `origin`, which is a node of the floor.
local function dig_mine(origin)
	local width, spacing = math.random(1, 2), math.random(4, 6)
	for z = -3, 40 do for x = -width - 1, width + 1 do for y = 0, 4 do
		local inside = math.abs(x) <= width and y >= 1 and y <= 3
		local edge = math.abs(x) > width or y == 4
		local name = inside and "air" or rock()
		if z % spacing == 0 and edge then name = "default:wood" end
		if y == 0 and math.random() < 0.4 then name = "default:gravel" end
		if inside and x == 0 and y == 1 then name = "carts:rail" end
		put(origin:offset(x, y, z), name)
	end end end
	for z = 0, 40, spacing do
		local side = z / spacing % 2 == 0 and 1 or -1
		put(origin:offset(side * width, 2, z), "default:torch_wall", side == 1 and 2 or 3)
	end
end

local function dig_lava_cave(origin)
	local noise = PerlinNoise({
		offset = 0, scale = 1, spread = vector.new(7, 7, 7), seed = math.random(10000), octaves = 2,
	})
	for z = -6, 36 do for x = -14, 14 do
		local pool = noise:get_2d({x = x, y = z}) > -0.1 and (x ~= 0 or z > 16)
		for y = 0, 9 do
			local at = vector.new(x, y, z)
			local radius = (x / 11) ^ 2 + (y / 6.5) ^ 2 + ((z - 14) / 20) ^ 2
			local open = radius + 0.25 * noise:get_3d(at) < 1
			local name = rock()
			if open and y > 0 then name = "air" elseif open and pool then name = "default:lava_source" end
			put(origin + at, name)
		end
	end end
end

local function scene_from(dig, pitch)
	return function(done)
		local origin = vector.new(math.random(-9000, 9000), -150, math.random(-9000, 9000))
		local scene = {
			low = origin:offset(-20, -4, -10), high = origin:offset(20, 14, 44), path = {},
			yaw = 0, pitch = pitch, phase = math.random() * 2 * math.pi, time = 0,
		}
		for z = 1, 14 do scene.path[z] = origin:offset(0, 0.5, z) end
		minetest.emerge_area(scene.low, scene.high, function(_, _, remaining)
			if remaining > 0 then return end
			minetest.after(0, function()
				dig(origin)
				done(scene)
			end)
		end)
	end
end

return {mine = scene_from(dig_mine, 0.05), lava_cave = scene_from(dig_lava_cave, 0.15)}
