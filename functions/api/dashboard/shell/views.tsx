import type { ReactNode } from "react";
import { Link, Route, Switch } from "wouter";
import { Dialogs } from "../actions/dialog.tsx";
import { Goals } from "../goals/goals.tsx";
import { Lessons } from "../learning/lessons.tsx";
import { StatsPage } from "../learning/stats.tsx";
import { Overview } from "../overview/overview.tsx";
import { Page } from "../parts/page.tsx";
import { RoutinePage } from "../routines/routine.tsx";
import { Routines } from "../routines/routines.tsx";
import { TaskPage } from "../task/task-page.tsx";
import { Team } from "../team/team.tsx";
import { Shell } from "./shell.tsx";

export function Views(): ReactNode {
  const task = ({ id, tab }: { id: string; tab?: string }): ReactNode => (
    <TaskPage key={id} id={id} tab={tab} />
  );
  return (
    <Shell>
      <Dialogs>
        <Switch>
          <Route path="/" component={Overview} />
          <Route path="/goals" component={Goals} />
          <Route path="/goals/:id/:tab?">{task}</Route>
          <Route path="/tasks/:id/:tab?">{task}</Route>
          <Route path="/team" component={Team} />
          <Route path="/routines" component={Routines} />
          <Route path="/routines/:id">{({ id }) => <RoutinePage id={id} />}</Route>
          <Route path="/lessons" component={Lessons} />
          <Route path="/stats" component={StatsPage} />
          <Route>
            <Page title="No such page">
              <Link href="/">Go to the overview</Link>
            </Page>
          </Route>
        </Switch>
      </Dialogs>
    </Shell>
  );
}
