"""The sentences that captions are drawn from."""

# Said on arrival, by kind of scene.
OPENERS = {
    "forest": (
        "Okay, we are walking through a nice green forest.",
        "Here we are in the forest, with trees all around.",
        "This forest looks like a good place to get wood.",
        "Let's take a little walk through this green forest.",
    ),
    "desert": (
        "Okay, we are out in the hot desert now.",
        "Here we are in the desert, with sand all around.",
        "This desert is so dry, and there is no shade.",
        "Let's cross this desert before we run out of food.",
    ),
    "snow": (
        "Okay, we are up in the cold snow now.",
        "Here we are in the snow, and it is freezing.",
        "Everything is covered in white snow around here.",
        "Let's keep moving through the snow to stay warm.",
    ),
    "beach": (
        "Okay, we have made it down to the beach.",
        "Here we are on the beach, right by the ocean.",
        "This beach would be a lovely spot for a house.",
        "Let's walk along the beach and enjoy the view.",
    ),
    "underwater": (
        "Okay, we are underwater, so I have to watch my air.",
        "Here we are underwater, swimming along the sea floor.",
        "Everything looks so blue when you are underwater.",
        "Let's swim underwater for as long as our air lasts.",
    ),
    "night": (
        "Okay, it is night now, and it is really dark.",
        "Here we are, out in the middle of the night.",
        "I can hardly see a thing on this dark night.",
        "Let's find some shelter, because the night is dark.",
    ),
    "lava": (
        "Whoa, this cave is full of hot lava!",
        "Here we are in a cave, with lava all around.",
        "Okay, we have found a big lava cave down here.",
        "Let's be really careful in this lava cave.",
    ),
    "mine": (
        "Okay, we are down in the old mine now.",
        "Here we are in the mine, deep under the ground.",
        "This mine tunnel just keeps on going and going.",
        "Let's head down this mine tunnel and look for ore.",
    ),
}

# Said in the second half of a scene, by kind of scene and part of the name of a node in view.
REMARKS: dict[str, dict[str, tuple[str, ...]]] = {
    "forest": {
        "tree": (
            "I should chop down a few of these trees.",
            "Look at all the wood in these big trees.",
        ),
        "leaves": (
            "The leaves on these trees are really thick.",
            "There might be apples up in those green leaves.",
        ),
    },
    "desert": {
        "cactus": (
            "Look, there is a cactus growing in the sand.",
            "I had better not walk into that desert cactus.",
        ),
        "sand": (
            "There is so much desert sand out here.",
            "We could turn all this desert sand into glass.",
        ),
    },
    "snow": {
        "pine": (
            "These pine trees look great in the snow.",
            "Look at those tall pines standing in the snow.",
        ),
        "snow": (
            "The snow is really deep on the ground here.",
            "I could dig up some snow and make snowballs.",
        ),
    },
    "beach": {
        "water": (
            "Look at that blue ocean, it goes on forever.",
            "We should build a boat and sail across the ocean.",
            "The ocean water looks really calm from the beach.",
        ),
        "sand": ("I love this sandy beach next to the ocean.",),
    },
    "underwater": {
        "coral": (
            "Look at all the colourful coral down here.",
            "I want to swim over to that coral reef.",
        ),
        "sand": (
            "The sea floor is sandy, and my air is running out.",
            "I need to swim up for air pretty soon.",
        ),
    },
    "night": {
        "air": (
            "Look at all those stars in the night sky.",
            "The stars are out, and the sky looks amazing.",
            "I could watch these stars all night long.",
        ),
        "grass": ("It is too dark to see the grass at night.",),
    },
    "lava": {
        "lava": (
            "One wrong step and I fall into the lava.",
            "Look at that lava glowing in the cave.",
            "I really do not want to burn in that lava.",
        ),
        "stone": ("The hot lava lights up all the stone walls.",),
    },
    "mine": {
        "rail": (
            "Let's follow these rails deeper into the mine.",
            "I wonder where the rails in this tunnel lead.",
        ),
        "torch": ("Good thing there are torches in this mine.",),
        "coal": ("I can see some coal in the tunnel here.",),
        "iron": ("Nice, there is some iron ore in this mine.",),
    },
}
