package guard

import (
	"errors"
	"testing"
)

func TestPermit(t *testing.T) {
	policy := Policy{Projects: []string{"Shop"}, ProtectedBranches: []string{"main", "refs/heads/release/*"}}
	push := func(branch string) Write { return Write{Project: "Shop", Branch: branch, DefaultBranch: "develop"} }
	for write, allowed := range map[Write]bool{
		{Project: "shop"}: true, {Project: "Other"}: false, {}: false,
		push("devagent/1-main"): true, push("mainline"): true,
		push("MAIN"): false, push("refs/heads/main"): false, push("release/1/fix"): false, push("develop"): false,
	} {
		ctx, err := policy.Permit(t.Context(), write)
		if allowed != (err == nil) || !allowed && !errors.Is(err, ErrRefused) {
			t.Errorf("%+v: got %v", write, err)
		} else if allowed {
			if permitted, _ := Permitted(ctx); permitted != write {
				t.Errorf("%+v: the permit is for %+v", write, permitted)
			}
		}
	}
	policy.DryRun = true
	if _, err := policy.Permit(t.Context(), Write{Project: "Shop"}); !errors.Is(err, ErrRefused) {
		t.Errorf("a dry run: got %v", err)
	}
}
