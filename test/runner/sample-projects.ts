export const manifest = (scripts = {}, more = {}) =>
  JSON.stringify({ type: "module", scripts: { test: "node --test", ...scripts }, ...more });

export const NODE = {
  "package.json": manifest(),
  "src/calc.js": `export function add(a, b) {
  return a + b;
}
export function label(code) {
  return String(code);
}
`,
  "test/calc.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { add, label } from "../src/calc.js";

test("adds", () => {
  assert.equal(add(2, 3), 5);
  assert.equal(add(-4, 10), 6);
});
test("labels", () => {
  assert.equal(label(404), "404");
});
`,
};

export const PYTHON = {
  "pyproject.toml": `[project]
name = "calc"
version = "1.0"

[tool.pytest.ini_options]
testpaths = ["tests"]
`,
  "calc.py": "def add(a, b):\n    return a + b\n",
  "tests/__init__.py": "",
  "tests/test_calc.py": `import unittest
from calc import add


class CalcTest(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(add(2, 3), 5)

    def test_negative(self):
        self.assertEqual(add(-4, 10), 6)
`,
};

export const GO = {
  "go.mod": "module example.com/calc\n",
  "calc.go": "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n",
  "calc_test.go": `package calc

import "testing"

func TestAdd(t *testing.T) {
	if got := Add(2, 3); got != 5 {
		t.Errorf("got %d", got)
	}
}

func TestNegative(t *testing.T) {
	if got := Add(-4, 10); got != 6 {
		t.Fatalf("got %d", got)
	}
}
`,
};

export const RUST = {
  "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 {
    a + b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(2, 3), 5);
        assert_eq!(add(-4, 10), 6);
    }
}
`,
};

export const JAVA = {
  "pom.xml": `<project><properties></properties><dependencies></dependencies><build><plugins>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
</plugins></build></project>`,
  "src/main/java/Calc.java":
    "class Calc {\n  static int add(int a, int b) {\n    return a + b;\n  }\n}\n",
  "src/test/java/CalcTest.java": `class CalcTest {
  @Test
  void adds() {
    assertEquals(5, Calc.add(2, 3));
    assertEquals(6, Calc.add(-4, 10));
  }
}
`,
};

export const SHELL = {
  "add.sh": "echo $(($1 + $2))\n",
  "test.sh": `#!/bin/sh
set -e
[ "$(sh add.sh 2 3)" = 5 ]
sh add.sh 1 1 | grep -q 2
for check in checks/*.sh; do sh "$check"; done
echo ok
`,
  "checks/zero.sh": '[ "$(sh add.sh 0 0)" = 0 ]\n',
};
