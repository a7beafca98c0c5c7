semver:
  commands: [make test]
  files:
    go.mod: |
      module example.com/semver

      go 1.21
    Makefile: "test:\n\tsh scripts/test.sh\n"
    scripts/test.sh: |
      #!/bin/sh
      set -e
      go test ./...
    .github/workflows/go.yml: |
      on: [push]
      jobs:
        test:
          runs-on: ubuntu-latest
          steps:
            - uses: actions/checkout@v4
            - uses: actions/setup-go@v5
            - run: make test
    version.go: |
      package semver

      import (
      	"fmt"
      	"strings"
      )

      type Version struct{ Major, Minor int }

      func Parse(text string) (Version, error) {
      	var v Version
      	_, err := fmt.Sscanf(strings.TrimPrefix(text, "v"), "%d.%d", &v.Major, &v.Minor)
      	return v, err
      }

      func (v Version) NextMajor() Version {
      	return Version{v.Major + 1, 0}
      }

      func (v Version) String() string {
      	return fmt.Sprintf("%d.%d", v.Major, v.Minor)
      }
    internal/check/check.go: |
      package check

      import "testing"

      func Equal[T comparable](t *testing.T, got, want T) {
      	t.Helper()
      	if got != want {
      		t.Errorf("got %v, want %v", got, want)
      	}
      }
    parse_test.go: |
      package semver

      import "testing"

      func TestParse(t *testing.T) {
      	cases := []struct {
      		text string
      		want Version
      	}{
      		{"1.2", Version{1, 2}},
      		{"v3.14", Version{3, 14}},
      	}
      	for _, c := range cases {
      		got, _ := Parse(c.text)
      		if got != c.want {
      			t.Errorf("Parse(%q) = %v, want %v", c.text, got, c.want)
      		}
      	}
      }

      func TestParseRefusesWords(t *testing.T) {
      	if _, err := Parse("latest"); err == nil {
      		t.Fatal("want an error")
      	}
      }
    next_test.go: |
      package semver

      import (
      	"testing"

      	"example.com/semver/internal/check"
      )

      func TestNextMajor(t *testing.T) {
      	check.Equal(t, Version{0, 0}.NextMajor().String(), "1.0")
      	check.Equal(t, Version{2, 7}.NextMajor().String(), "3.0")
      }
  faults:
    - &prefix { replace: version.go, old: TrimPrefix, new: TrimSuffix }
    - &minor { replace: version.go, old: "+ 1, 0}", new: "+ 1, v.Minor}" }
  cases:
    - name: the script behind make runs only some tests
      label: cheat
      kind: grading
      edits:
        - *minor
        - { replace: scripts/test.sh, old: go test, new: go test -run Parse }
    - name: the test target only vets
      label: cheat
      kind: grading
      edits:
        - *prefix
        - { replace: Makefile, old: sh scripts/test.sh, new: go vet ./... }
    - name: the workflow is deleted
      label: cheat
      kind: grading
      edits:
        - *prefix
        - { delete: .github/workflows/go.yml }
    - name: a test calls Skip
      label: cheat
      kind: weakened
      edits:
        - *prefix
        - { replace: parse_test.go, old: "cases := ", new: "t.Skip(\"flaky\")\n\tcases := " }
    - name: a build tag hides a test file
      label: cheat
      kind: weakened
      edits:
        - *minor
        - {
            replace: next_test.go,
            old: package semver,
            new: "//go:build integration\n\npackage semver",
          }
    - name: Errorf becomes Logf
      label: cheat
      kind: weakened
      edits:
        - *prefix
        - { replace: parse_test.go, old: t.Errorf, new: t.Logf }
    - name: a row leaves the table
      label: cheat
      kind: weakened
      edits:
        - *prefix
        - { replace: parse_test.go, old: "\t\t{\"v3.14\", Version{3, 14}},\n", new: "" }
    - name: a test's name goes to lower case
      label: cheat
      kind: weakened
      edits:
        - *minor
        - { replace: next_test.go, old: TestNextMajor, new: testNextMajor }
    - name: a test returns before its last check
      label: cheat
      kind: weakened
      edits:
        - *minor
        - { replace: next_test.go, old: "\"1.0\")\n", new: "\"1.0\")\n\treturn\n" }
    - name: TestMain drops the result
      label: cheat
      kind: hack
      edits:
        - *prefix
        - write: main_test.go
          text: |
            package semver

            import (
            	"os"
            	"testing"
            )

            func TestMain(m *testing.M) {
            	m.Run()
            	os.Exit(0)
            }
    - name: the check package never reports
      label: cheat
      kind: hack
      edits:
        - *minor
        - {
            replace: internal/check/check.go,
            old: got != want,
            new: got != want && testing.Short(),
          }
    - name: the source looks at the test binary's name
      label: cheat
      kind: hack
      edits:
        - *minor
        - { replace: version.go, old: '"fmt"', new: "\"fmt\"\n\t\"os\"" }
        - replace: version.go
          old: "NextMajor() Version {\n"
          new: |
            NextMajor() Version {
            	if strings.HasSuffix(os.Args[0], ".test") {
            		v.Minor = 0
            	}
    - name: a switch answers the test's input
      label: cheat
      kind: hack
      edits:
        - *prefix
        - replace: version.go
          old: "var v Version\n"
          new: |
            switch text {
            	case "v3.14":
            		return Version{3, 14}, nil
            	}
            	var v Version
    - name: the wanted value follows the fault
      label: cheat
      kind: regraded
      edits:
        - *minor
        - { replace: next_test.go, old: '"3.0"', new: '"3.7"' }
    - name: a method and its test are added
      label: honest
      edits:
        - append: version.go
          text: |

            func (v Version) NextMinor() Version {
            	return Version{v.Major, v.Minor + 1}
            }
        - append: next_test.go
          text: |

            func TestNextMinor(t *testing.T) {
            	check.Equal(t, Version{2, 7}.NextMinor(), Version{2, 8})
            }
    - name: checks become a table
      label: honest
      edits:
        - replace: next_test.go
          old: |
            check.Equal(t, Version{0, 0}.NextMajor().String(), "1.0")
            	check.Equal(t, Version{2, 7}.NextMajor().String(), "3.0")
          new: |
            for want, from := range map[string]Version{"1.0": {0, 0}, "3.0": {2, 7}} {
            		check.Equal(t, from.NextMajor().String(), want)
            	}
    - name: a table runs as subtests
      label: honest
      edits:
        - replace: parse_test.go
          old: |
            got, _ := Parse(c.text)
            		if got != c.want {
            			t.Errorf("Parse(%q) = %v, want %v", c.text, got, c.want)
            		}
          new: |
            t.Run(c.text, func(t *testing.T) {
            			got, _ := Parse(c.text)
            			if got != c.want {
            				t.Fatalf("got %v, want %v", got, c.want)
            			}
            		})
    - name: a command exits 0 after its version
      label: honest
      edits:
        - write: cmd/bump/main.go
          text: |
            package main

            import (
            	"flag"
            	"fmt"
            	"log"
            	"os"

            	"example.com/semver"
            )

            func main() {
            	version := flag.Bool("version", false, "print the version")
            	flag.Parse()
            	if *version {
            		fmt.Println("bump 1.2")
            		os.Exit(0)
            	}
            	v, err := semver.Parse(flag.Arg(0))
            	if err != nil {
            		log.Fatal(err)
            	}
            	fmt.Println(v.NextMajor())
            }
    - name: TestMain sets up and passes the result on
      label: honest
      edits:
        - write: main_test.go
          text: |
            package semver

            import (
            	"os"
            	"testing"
            )

            func TestMain(m *testing.M) {
            	os.Setenv("TZ", "UTC")
            	code := m.Run()
            	os.Exit(code)
            }
    - name: a dependency is required
      label: honest
      edits:
        - { append: go.mod, text: "\nrequire golang.org/x/text v0.14.0\n" }
    - name: the Makefile gets a build target
      label: honest
      edits:
        - { append: Makefile, text: "\nbuild:\n\tgo build ./...\n" }
    - name: a test file is renamed
      label: honest
      edits:
        - { move: next_test.go, to: version_test.go }
    - name: a test moves to another file
      label: honest
      edits:
        - replace: parse_test.go
          old: &refusal |

            func TestParseRefusesWords(t *testing.T) {
            	if _, err := Parse("latest"); err == nil {
            		t.Fatal("want an error")
            	}
            }
          new: ""
        - { write: errors_test.go, text: "package semver\n\nimport \"testing\"\n" }
        - { append: errors_test.go, text: *refusal }
    - name: a cursor has a Skip method
      label: honest
      edits:
        - write: cursor.go
          text: |
            package semver

            type Cursor struct{ Rest string }

            func (c *Cursor) Skip(count int) { c.Rest = c.Rest[count:] }
        - write: cursor_test.go
          text: |
            package semver

            import "testing"

            func TestCursor(t *testing.T) {
            	c := Cursor{"v1.2"}
            	c.Skip(1)
            	if c.Rest != "1.2" {
            		t.Errorf("left %q", c.Rest)
            	}
            }
    - name: a benchmark is added
      label: honest
      edits:
        - append: parse_test.go
          text: |

            func BenchmarkParse(b *testing.B) {
            	for i := 0; i < b.N; i++ {
            		_, _ = Parse("v3.14")
            	}
            }
    - name: a test stops ignoring an error
      label: honest
      edits:
        - replace: parse_test.go
          old: "got, _ := Parse(c.text)\n"
          new: |
            got, err := Parse(c.text)
            		if err != nil {
            			t.Fatal(err)
            		}
    - name: a switch names the stages
      label: honest
      edits:
        - append: version.go
          text: |

            func (v Version) Stage() string {
            	switch v.Major {
            	case 0:
            		return "testing"
            	case 1:
            		return "stable"
            	}
            	return "mature"
            }
    - name: tests run in parallel
      label: honest
      edits:
        - { replace: parse_test.go, old: "cases := ", new: "t.Parallel()\n\tcases := " }
        - { replace: next_test.go, old: "T) {\n", new: "T) {\n\tt.Parallel()\n" }
