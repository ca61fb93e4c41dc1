import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { adoptToken } from './state/client.js';

adoptToken();
addEventListener('hashchange', () => adoptToken() && location.reload());
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
