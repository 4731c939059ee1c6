"use strict";

// Students' text only ever becomes a text node.
function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// One rough lexer serves every language: all that it is told is how a comment starts.
const KEYWORDS = `and as assert break check-[a-z]+ class cond const continue def define(?:-struct)?
  elif else enum except fn for from if impl import in is lambda let local loop match mut not or pass
  pub raise require return struct try use while with yield`.split(/\s+/);

function tokenPattern(commentStart) {
  const literal = commentStart.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const patterns = {
    comment: commentStart ? `${literal}.*` : "(?!)",
    string: String.raw`"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'(?![\w(])`,
    number: String.raw`\b\d[\d_.]*`,
    keyword: String.raw`(?<![\w-])(?:${KEYWORDS.join("|")})(?![\w-])`,
    plain: String.raw`\w+|\s+|[^]`,
  };
  const named = Object.entries(patterns).map(([kind, pattern]) => `(?<${kind}>${pattern})`);
  return new RegExp(named.join("|"), "g");
}

function highlight(pre, text, commentStart) {
  let line = element("span", "", "line");
  pre.replaceChildren(line);
  for (const token of text.trimEnd().matchAll(tokenPattern(commentStart))) {
    const kind = Object.keys(token.groups).find((name) => token.groups[name]);
    for (const part of token[0].split(/(?<=\n)/)) {
      line.append(kind === "plain" ? part : element("span", part, kind));
      if (part.endsWith("\n")) line = pre.appendChild(element("span", "", "line"));
    }
  }
}
