"""Things that are seen in many games, and how a player remarks on each kind.

A small language model misses much of what is on screen, and the image-text encoder can only say
which of some phrases fits. These are its phrases. After changing one, run tools/embed_sights.py.
None has "mine" in it, since the encoder finds that word in any frame of Minecraft.
"""

from typing import NamedTuple

_LISTED = {
    "in": """a forest, a jungle, a birch forest, a spruce forest, a swamp, a desert, a savanna,
        a canyon, a ravine, a valley, a meadow, a grassy field, a snowy field, the mountains,
        the hills, a dark cave, a tunnel, a dungeon, a stone corridor, a crypt, a sewer,
        a maze, a village, a town square, a city, a market, a harbour, a graveyard, a garden,
        a courtyard, a bedroom, a kitchen, a bathroom, a library, a tavern, a shop, a cafe,
        a workshop, a laboratory, a factory, a storage room, a basement, a great hall, a temple,
        an arena, a stadium, a warehouse, an office, a hospital, a spaceship, outer space,
        a wasteland, the Nether, an empty room""",
    "on": "a beach, an island, a street, a battlefield, a race track, a football pitch",
    "material": """water, snow, sand, dirt, grass, trees, stone, cobblestone, wooden planks,
        a stone wall, a brick wall, the night sky""",
    "scenery": """a river, a lake, the ocean, a waterfall, a pool of water, a frozen lake,
        a coral reef, a cliff, a big hole, a cave entrance, a path, a road, a wheat field,
        a big tree, a tree trunk, a sunset, the stars, an aurora, a thunderstorm, lava, ice, mud,
        gravel, tall grass, flowers, leaves, vines, bamboo, crops, clouds, fog, rain, rocks,
        logs""",
    "thing": """a volcano, a trench, a floating island, a bridge, a railway, a staircase, a ladder,
        a fence, a gate, a wooden door, an iron door, a window, a roof, a pillar, a platform,
        a balcony, a house, a tower, a castle, a fortress, a lighthouse, a windmill, a pyramid,
        a statue, a fountain, a well, a shrine, an altar, a portal, a grave, a tent, a hut, a cabin,
        a mansion, a treehouse, a barn, a skyscraper, a shipwreck, a dock, a farm, an animal pen,
        a palm tree, a cherry tree, a cactus, a giant mushroom, a pumpkin, a melon, a campfire,
        a fire, an explosion, a torch, a lantern, a beacon, a beam of light, a crystal, an orb,
        a chest, a barrel, a crate, a bed, a table, a chair, a throne, a bookshelf, a painting,
        a banner, a sign, a crafting table, a furnace, an anvil, a forge, an enchanting table,
        a cauldron, a machine, a generator, a computer, a lever, a trap, a cage, a boat, a ship,
        a car, a truck, a tank, a train, a motorbike, a plane, a helicopter, a rocket,
        a ball, a flag, the moon, a rainbow, sugar cane, mushrooms, smoke, glass, wool, obsidian,
        coal ore, iron ore, gold, diamonds, emeralds, redstone, TNT, treasure, coins, bones, blood,
        cobwebs, spikes, ruins, pipes, solar panels, fireworks, food, cake, armour, runes, a cow,
        a pig, a sheep, a chicken, a horse, a dog, a wolf, a cat, a fox, a rabbit, a bear, a deer,
        a llama, a panda, a bird, a bee, a fish, a squid, a turtle, a frog, a snake, a rat, a bat,
        a worm, a spider, a slime, a zombie, a skeleton, a creeper, an enderman, a ghost, a goblin,
        an orc, a troll, a dwarf, an elf, a demon, a dragon, a giant, a golem, a monster,
        a sea monster, an alien, a robot, a villager, a merchant, a guard, a soldier, a knight,
        a wizard, a witch, a king, a bandit, an old man, a woman, another player,
        a group of players, a crowd, a dead body, a snowman, a sword, an axe, a pickaxe, a shovel,
        a hammer, a bow, a crossbow, a shield, a knife, a pistol, a rifle, a fishing rod, a bucket,
        a key, a potion, a book, a scroll, a compass""",
    "doing": """digging a hole, chopping down a tree, placing some blocks,
        building a wall, swimming, fighting a monster, driving a car, riding a horse, flying""",
    "screen": """my inventory, the crafting menu, the map, the main menu, the settings, my stats,
        the skill tree, my quest log, the chat, this message, the scoreboard""",
}
_HERE = (
    "Okay, I'm {}.",
    "We're {} now.",
    "So I'm {}.",
    "Here we are {}.",
    "Right, we're {}.",
)
_THERE = ("Oh, {}.", "Ooh, {}!", "Look, {}.", "Ah, {}.", "I can see {}.", "Okay, {}.")
THINGS = ("material", "scenery", "thing")
WORDINGS = {
    "in": tuple(wording.format("in {}") for wording in _HERE),
    "on": tuple(wording.format("on {}") for wording in _HERE),
    "material": _THERE,
    "scenery": _THERE,
    "thing": _THERE,
    "doing": ("Okay, I'm {}.", "Just {} here.", "So I'm {}."),
    "again": ("Still looking at {}.", "Back to {}.", "So, {} again."),
    "text": ('It says "{}"', 'Hm, "{}"'),
    "screen": ("Let me check {}.", "Just looking at {}.", "Okay, here's {}."),
}


class Sight(NamedTuple):
    phrase: str
    kind: str


SIGHTS = [
    Sight(" ".join(phrase.split()), kind)
    for kind, phrases in _LISTED.items()
    for phrase in phrases.split(",")
]
# A sight's vector is the mean of these forms' vectors.
FORMS = ("{}", "a video game screenshot of {}.")
