"""Holds texts, each with the TeX that is to be found in it. The server and the site must both agree with them."""

TEXTS_AND_FORMULAS = [
    (r"So \(a<b\), and \[c = d\] or $$e$$.", ["a<b", "c = d", "e"]),
    (r"The $n$th $\lambda$-term has $ x $ and $f(x) = 1$ in H$_2$O.", ["n", r"\lambda", " x ", "f(x) = 1", "_2"]),
    (r"It costs $5, or $x^2$ in all.", ["x^2"]),
    (r"$\text{if $x$ is}$ and $$\text{$e$ epi}$$", [r"\text{if $x$ is}", r"\text{$e$ epi}"]),
    (r"\begin{align*} a \\[2pt] b \end{align*}", [r"\begin{align*} a \\[2pt] b \end{align*}"]),
    (r"\[ \begin{cases} a \\[2pt] b \end{cases} \]", [r" \begin{cases} a \\[2pt] b \end{cases} "]),
    (r"$latex e^x&s=2&bg=ffffff$ and [latex]y[/latex]", ["e^x", "y"]),
    (r"It is 5 $\mu$m wide.", [r"\mu"]),
    (r"A price of $\$5 + x$", [r"\$5 + x"]),
    (r"The $size$ is $\alpha$.", ["size", r"\alpha"]),
    ("අගය $x$ වේ, மதிப்பு $y$ ஆகும்", ["x", "y"]),
    (r"With $\pi$, pay $5 and $10, or set $HOME and $PATH.", [r"\pi"]),
    *(
        (text, [])
        for text in (
            "The $size$ of a template.",
            "It is $5 and $10, or $5-$10, or $5/$6.",
            "US$5 or A$7, 5$ or 6$, de 5 $ a 10 $.",
            "මිල $5 සහ 10$ වේ",
            "Set $HOME/$USER, $a$b, ${a}${b}, $(CC)$(FLAGS) and $PATH:$HOME.",
            "Perl has $_, $! and $x,$y.",
            "$ ls $ cd",
            r'echo "$name\n$other"',
            r"Open $HOME\Documents and $TEMP too.",
            r"Not \$x\$ either.",
            "Rated $$ for lunch and $$ for dinner, or $$$ and $$$$.",
            r"\[Jason\] wrote of byte\[\] in \[1\] \(as he would\).",
            r"\begin{document} Hello \end{document}",
        )
    ),
]
