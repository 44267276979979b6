#include "wiring/printer.h"

#include <span>

namespace normlab {
namespace {

using Kind = Syntax::Kind;

/// Python's levels of precedence, from the loosest.
enum Level : std::uint8_t { choice, disjunction, conjunction, negation, comparison, sum, term, factor, power, atom };

Level levelOf(const Syntax& node) {
  if (node.kind == Kind::choice) return choice;
  if (node.kind == Kind::compare) return comparison;
  if (node.kind == Kind::unary) return node.text == "not" ? negation : factor;
  if (node.kind != Kind::binary) return atom;
  if (node.text == "or" || node.text == "and") return node.text == "or" ? disjunction : conjunction;
  return node.text == "**" ? power : node.text == "+" || node.text == "-" ? sum : term;
}

std::string bare(const Syntax& node);

std::string expression(const Syntax& node, int least = choice) {
  return levelOf(node) < least ? sentence({"(", bare(node), ")"}) : bare(node);
}

std::string commaSeparated(std::span<const Syntax> items) {
  std::string text;
  for (const Syntax& item : items) text += sentence({text.empty() ? "" : ", ", expression(item)});
  return text;
}

/// Where a tuple needs no parentheses.
std::string expressions(const Syntax& node) {
  return node.kind == Kind::tuple && node.children.size() > 1 ? commaSeparated(node.children) : expression(node);
}

std::string bare(const Syntax& node) {
  const std::span<const Syntax> parts = node.children;
  const Level level = levelOf(node);
  const auto part = [&](std::size_t index, int least = choice) { return expression(parts[index], least); };
  std::string text;
  switch (node.kind) {
    case Kind::unary: return sentence({node.text, level == negation ? " " : "", part(0, level)});
    case Kind::binary:
      return sentence(
          {part(0, level == power ? atom : level), " ", node.text, " ", part(1, level == power ? factor : level + 1)});
    case Kind::compare:
      for (const Syntax& link : parts.subspan(1))
        text += sentence({" ", link.text, " ", expression(link.children[0], sum)});
      return part(0, sum) + text;
    case Kind::choice: return sentence({part(0, disjunction), " if ", part(1, disjunction), " else ", part(2)});
    case Kind::call: return sentence({node.text, "(", commaSeparated(parts), ")"});
    case Kind::apply: return sentence({part(0, atom), "(", commaSeparated(parts.subspan(1)), ")"});
    case Kind::keyword: return sentence({node.text, "=", part(0)});
    case Kind::list: return sentence({"[", commaSeparated(parts), "]"});
    case Kind::tuple: return sentence({"(", commaSeparated(parts), parts.size() == 1 ? ",)" : ")"});
    case Kind::comprehension:
      for (const Syntax& clause : parts.subspan(1))
        text += sentence({clause.kind == Kind::over ? " " : " if ", expression(clause, disjunction)});
      return sentence({"[", part(0), text, "]"});
    case Kind::over: return sentence({"for ", expressions(parts[0]), " in ", part(1, disjunction)});
    case Kind::index: return sentence({part(0, atom), "[", part(1), "]"});
    case Kind::slice:
      return sentence(
          {part(0, atom), "[", part(1), ":", part(2), parts[3].kind == Kind::omitted ? "" : ":", part(3), "]"});
    default: return node.text;
  }
}

}  // namespace

std::string print(const std::vector<Syntax>& statements, int indent) {
  std::string text;
  const auto line = [&](std::initializer_list<std::string_view> words) {
    text += std::string(std::size_t{4} * indent, ' ') + sentence(words) + "\n";
  };
  for (const Syntax& statement : statements) {
    const std::vector<Syntax>& parts = statement.children;
    if (statement.kind == Kind::assign) line({expressions(parts[0]), " = ", expressions(parts[1])});
    for (std::size_t at = 0; statement.kind != Kind::assign && at < parts.size(); at += 2) {
      const bool isElse = parts[at].kind == Kind::suite;
      const char* word = statement.kind == Kind::loop ? "" : at == 0 ? "if " : "elif ";
      isElse ? line({"else:"}) : line({word, expression(parts[at]), ":"});
      text += print(parts[isElse ? at : at + 1].children, indent + 1);
    }
  }
  return text;
}

}  // namespace normlab
