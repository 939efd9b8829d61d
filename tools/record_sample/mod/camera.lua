-- Moves the first-person camera along a scene's path and lists what it sees.
local camera = {}

local EYE_HEIGHT = 1.5
local SIGHT = 24

-- A uniform cubic B-spline turns the steps between nodes into a smooth walk.
local function along(path, progress)
	local at = progress * (#path - 1) + 1
	local index = math.floor(at)
	local t = at - index
	local weights = {
		(1 - t) ^ 3, 3 * t ^ 3 - 6 * t ^ 2 + 4, -3 * t ^ 3 + 3 * t ^ 2 + 3 * t + 1, t ^ 3,
	}
	local pos = vector.zero()
	for i, weight in ipairs(weights) do
		pos = pos + path[math.max(1, math.min(#path, index + i - 2))] * (weight / 6)
	end
	return pos
end

-- Returns the eye's position, yaw and downward pitch at `progress` (0 to 1) through the scene.
function camera.pose(player, scene, progress)
	local pos = along(scene.path, progress)
	local yaw = scene.yaw + 0.35 * math.sin(scene.phase + progress * 4.5)
	local pitch = scene.pitch + 0.07 * math.sin(scene.phase * 2 + progress * 6)
	player:set_pos(pos)
	player:set_look_horizontal(yaw % (2 * math.pi))
	player:set_look_vertical(pitch)
	return pos:offset(0, EYE_HEIGHT, 0), yaw, pitch
end

-- The name of the first node that each ray of a grid over the view hits.
function camera.nodes_in_view(eye, yaw, pitch)
	local names = {}
	for across = -0.6, 0.61, 0.2 do
		for up = -0.4, 0.41, 0.2 do
			local ray = vector.new(0, 0, 1):rotate(vector.new(up - pitch, yaw + across, 0))
			local name = minetest.get_node(eye).name
			local medium = name
			for distance = 1, SIGHT, 0.5 do
				name = minetest.get_node(eye + ray * distance).name
				if name ~= medium then break end
			end
			names[#names + 1] = name
		end
	end
	return names
end

return camera
