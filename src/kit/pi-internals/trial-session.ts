// A Pi session in memory, with a scripted model, in which the doctor tries what we lean on.
import {
  type FauxResponseStep,
  fauxAssistantMessage,
  fauxProvider,
  InMemoryCredentialStore,
  InMemoryModelsStore,
} from "@earendil-works/pi-ai";
import {
  type AgentSession,
  createAgentSession,
  DefaultResourceLoader,
  type ExtensionFactory,
  ModelRuntime,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";

const MAX_REQUESTS = 10;

export interface Trial {
  session: AgentSession;
  /** Everything that the model was sent in the latest request. */
  lastRequest(): string;
}

interface Script {
  folder: string;
  extensions: ExtensionFactory[];
  /** The model's first replies. Each later one is a word. */
  replies?: ReturnType<typeof fauxAssistantMessage>[];
}

export async function inTrialSession<Result>(
  { folder, extensions, replies = [] }: Script,
  work: (trial: Trial) => Promise<Result>,
): Promise<Result> {
  let lastRequest = "";
  const faux = fauxProvider();
  const reply: FauxResponseStep = (context) => {
    lastRequest = JSON.stringify(context);
    return replies.shift() ?? fauxAssistantMessage("Done.");
  };
  faux.setResponses(Array.from({ length: MAX_REQUESTS }, () => reply));
  const modelRuntime = await ModelRuntime.create({
    credentials: new InMemoryCredentialStore(),
    modelsStore: new InMemoryModelsStore(),
    modelsPath: null,
    refreshOnCreate: false,
  });
  modelRuntime.registerNativeProvider(faux.provider);
  const settingsManager = SettingsManager.inMemory({ compaction: { keepRecentTokens: 1 }, cacheWarming: "off" });
  const shared = { cwd: folder, agentDir: folder, settingsManager };
  const resourceLoader = new DefaultResourceLoader({
    ...shared,
    noExtensions: true,
    noSkills: true,
    noPromptTemplates: true,
    noThemes: true,
    noContextFiles: true,
    extensionFactories: extensions,
  });
  await resourceLoader.reload();
  const sessionManager = SessionManager.inMemory(folder);
  const model = faux.getModel();
  const { session } = await createAgentSession({ ...shared, model, modelRuntime, resourceLoader, sessionManager });
  try {
    return await work({ session, lastRequest: () => lastRequest });
  } finally {
    session.dispose();
  }
}
