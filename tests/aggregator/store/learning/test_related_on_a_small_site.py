"""These posts are model-written. Each comes from a blog of its own, and each pair is on one subject."""

from tests.support.sites import ago, item

PAIRS = [
    {
        "Sourdough at last": "My starter finally doubled overnight. I mixed the flour and water, folded the dough four "
        "times and baked the loaf in a hot pot.",
        "Why my loaf was flat": "A sourdough starter needs feeding before you bake. Mine was hungry, so the dough "
        "never rose and the loaf came out dense.",
    },
    {
        "The night train to Badulla": "We boarded at Fort and woke among the tea. The train crawls over the bridge at "
        "Ella before it reaches Badulla.",
        "Booking a sleeper": "Berths on the night train sell out early. From Fort it takes eleven hours to Badulla, "
        "and most people get off at Ella.",
    },
    {
        "Pruning tomatoes": "Pinch out the side shoots every week, tie the stems to a cane, and the tomatoes will "
        "ripen before the blight comes.",
        "Blight again": "The leaves of my tomatoes went brown in a week. I cut off the worst stems and shoots, and "
        "will try to ripen the fruit indoors.",
    },
    {
        "නව ක්‍රිකට් නායකයා": "ශ්‍රී ලංකා ක්‍රිකට් කණ්ඩායමට නව නායකයෙක් පත් විය. ඔහු ලබන ටෙස්ට් තරගයේදී කණ්ඩායම මෙහෙයවයි.",
        "ටෙස්ට් තරගය ගැන": "ගාල්ලේ ටෙස්ට් තරගය අපේ ක්‍රිකට් කණ්ඩායම දින හතරකින් ජය ගත්තා. නායකයා ලකුණු සියයක් ගැසුවා.",
    },
]
OTHERS = {
    "A new bicycle": "I finally replaced the old frame. The gears are quiet, and the hill to work takes four minutes.",
    "Tax season": "The forms came early this year, and I will try to finish them in a week.",
    "Reading in bed": "A novel about a lighthouse kept me up all night, and I woke late.",
    "The bridge club": "We meet every week in the hall. Most people come for the tea.",
    "Learning the violin": "My teacher says that the bow needs a loose wrist. The neighbours have been patient.",
    "A leak in the roof": "Water came through the ceiling overnight, so we put a pot under it.",
    "Moving house": "Eleven boxes of books went into the van before the rain came.",
    "අම්මාගේ උපන් දිනය": "අද අපේ අම්මාගේ උපන් දිනය. අපි ගෙදර කිරිබත් හදලා පන්සල් ගියා.",
    "පොතක් කියෙව්වා": "මම ඊයේ අලුත් නවකතාවක් කියවලා ඉවර කළා. ඒක ගමක් ගැන ලස්සන කතාවක්.",
    "බස් ගාස්තු": "ලබන සතියේ සිට බස් ගාස්තු ඉහළ යයි. මගීන් ඒ ගැන කතා කරනවා.",
    "වැසි කාලය": "දින හතරකින් වැස්ස නැවතුණේ නැහැ. ගඟ පිරිලා පාර වැහිලා.",
}


def test_posts_on_one_subject_find_each_other_and_the_rest_find_nothing(member, api, learn):
    texts = {title: text for posts in [*PAIRS, OTHERS] for title, text in posts.items()}
    ids = {}
    for number, (title, text) in enumerate(texts.items()):
        ids[title] = member().publish(item(title, text=text, date=ago(days=3 * number))).post(title).pk
    learn()

    found = {title: [post["title"] for post in api.get(f"posts/{ids[title]}/related/")["results"]] for title in texts}
    expected = {title: [other for other in pair if other != title] for pair in PAIRS for title in pair}
    assert found == expected | {title: [] for title in OTHERS}
