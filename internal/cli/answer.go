package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"
)

// readAnswer returns the line that the user types, or nothing after an interrupt or at the end of the input.
func (p *Program) readAnswer(ctx context.Context) string {
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(p.Stdin).ReadString('\n')
		answered <- strings.TrimSpace(line)
	}()
	select {
	case answer := <-answered:
		return answer
	case <-ctx.Done():
		fmt.Fprintln(p.Stderr)
		return ""
	}
}
