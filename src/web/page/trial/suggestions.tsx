import { numbered } from '../parts/small.js';
import { Text, Values } from '../parts/text.js';
import { useQuery } from '../state/client.js';
import { useStore } from '../state/store.js';
import { readings } from '../state/trials.js';

export function Suggestions({ trial }: { trial: string }) {
  const { value, error } = useQuery('suggestions', { trial }, useStore(readings));
  const problem = error ?? (value?.suggestions.length ? undefined : value?.warnings[0]);
  if (problem) return <p className="warning">Suggestions may be missing. {problem}</p>;
  return numbered(value?.suggestions ?? []).map(([index, { rule, leans, summary, evidence }]) => (
    <details
      key={index}
      className="suggestion"
      open={evidence.length <= 4 && !evidence.some((one) => one.expected !== undefined)}
    >
      <summary>
        Suggested: <strong>{rule}</strong>. <Text>{summary}</Text> <span className="quiet">Leans to {leans}.</span>
      </summary>
      {numbered(evidence).map(([key, { file, line, test, text = '', expected, actual }]) => (
        <div key={key} className="evidence">
          <code>
            <Text>{[file && line ? `${file}:${line}` : file, test].filter(Boolean).join('  ')}</Text>
          </code>{' '}
          <Text>{text}</Text>
          {expected !== undefined && actual !== undefined && <Values {...{ expected, actual }} relation="equal" />}
        </div>
      ))}
    </details>
  ));
}
