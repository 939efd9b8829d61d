-- Finds a clear walk through generated terrain of a given biome.
local STEPS = 14
local REACH = 64

local function is_open(pos, medium)
	local name = minetest.get_node(pos).name
	if medium then return name == medium end
	local node = minetest.registered_nodes[name]
	return name ~= "ignore" and not node.walkable and node.liquidtype == "none"
end

-- Noise alone decides this, so thousands of candidates cost less than generating one.
local function find_site(spec)
	local id = minetest.get_biome_id(spec.biome)
	local function in_biome(pos) return minetest.get_biome_data(pos).biome == id end
	while true do
		local x, z = math.random(-20000, 20000), math.random(-20000, 20000)
		local site = vector.new(x, spec.levels[1], z)
		if in_biome(site) and in_biome(site:offset(40, 0, 40)) and in_biome(site:offset(-40, 0, -40))
				and in_biome(site:offset(40, 0, -40)) and in_biome(site:offset(-40, 0, 40)) then
			-- The spawn level is two above the ground, and nil over the sea.
			local level = minetest.get_spawn_level(x, z)
			if spec.medium then
				if not level and minetest.get_spawn_level(x + 30, z) then return site end
			elseif level and level - 2 >= spec.levels[1] and level - 2 <= spec.levels[2] then
				local by_sea = not minetest.get_spawn_level(x + 15, z)
				if by_sea or not spec.coast then return vector.new(x, level, z) end
			end
		end
	end
end

local function footing(spec, x, z)
	for y = spec.levels[1] - 1, spec.levels[2] do
		local pos = vector.new(x, y, z)
		if not is_open(pos, spec.medium) and is_open(pos:offset(0, 1, 0), spec.medium) then
			local clear = is_open(pos:offset(0, 2, 0), spec.medium)
				and is_open(pos:offset(0, 3, 0), spec.medium)
			local name = minetest.get_node(pos).name
			if not (clear and name:find(spec.ground)) then return end
			return pos:offset(0, name == "default:snow" and 0 or 0.5, 0)
		end
	end
end

-- The walk and how much there is to see along it, or nothing if it is blocked or steep.
local function try_walk(spec, start, heading)
	local path = {}
	-- Looking past the end keeps the walk from finishing against a wall.
	for step = 0, STEPS + 3 do
		local at = start + heading * step
		local pos = footing(spec, at.x, at.z)
		if not pos or (step > 0 and math.abs(pos.y - path[step].y) > 1.5) then return end
		path[step + 1] = pos
	end
	if math.abs(path[#path].y - path[1].y) > 4 then return end
	local centre, sights = path[#path] + heading * 4, 0
	for x = -10, 10 do for y = -2, 2 do for z = -10, 10 do
		if minetest.get_node(centre:offset(x, y, z)).name:find(spec.ahead) then
			sights = sights + 1
		end
	end end end
	return {unpack(path, 1, STEPS + 1)}, sights
end

local function best_walk(spec, site)
	local best, most = nil, spec.wanted or 2
	for _ = 1, 1500 do
		local yaw = math.random() * 2 * math.pi
		local start = site:offset(math.random(-30, 30), 0, math.random(-30, 30))
		local path, sights = try_walk(spec, start, minetest.yaw_to_dir(yaw))
		if path and sights > most then best, most = {path = path, yaw = yaw}, sights end
	end
	return best
end

local function generate(low, high, done)
	minetest.emerge_area(low, high, function(_, _, remaining)
		if remaining == 0 then minetest.after(0, done) end
	end)
end

return function(spec)
	local function prepare(done)
		local site = find_site(spec)
		generate(site:offset(-30, -8, -30), site:offset(30, 10, 30), function()
			local scene = best_walk(spec, site)
			if not scene then return prepare(done) end
			local centre = scene.path[STEPS] + minetest.yaw_to_dir(scene.yaw) * 8
			scene.low, scene.high = centre:offset(-REACH, -20, -REACH), centre:offset(REACH, 24, REACH)
			scene.time = spec.time or 0.36 + 0.28 * math.random()
			scene.light = spec.light
			scene.pitch, scene.phase = spec.pitch or 0.1, math.random() * 2 * math.pi
			generate(scene.low, scene.high, function() done(scene) end)
		end)
	end
	return prepare
end
