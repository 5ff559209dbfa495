// Generated from schemas/openrpc.json by `python -m kernovad.schemas`.

export type Acceptance = { id: string | null, status: "accepted" | "duplicate" | "ignored" };
export type Accepted = { runId: string, seq: number };
export type AccessToken = { id: string, name: string, role: "admin" | "user" | "worker", owner: string | null, app: string | null, handlers: Array<string>, createdAt: string, expiresAt?: string | null };
export type AddJournalEntry = { content: string, type?: "action" | "decision" | "error" | "milestone" | "observation" | "reflection" | "thought", confidence?: number | null, metadata?: Record<string, any>, sessionId?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type AddMessage = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, threadId: string, role: "assistant" | "system" | "user", content: string, attachments?: Array<Attachment> };
export type AdvanceClock = { app?: string | null, parent?: Parent | null, ms: number };
export type Agent = { name: string, app: string, instructions?: string, description?: string, capabilities?: Array<string>, tools?: Array<string> | null, toolPolicy?: ToolPolicy | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, reflection?: Reflection | null, team?: Array<string>, output?: Record<string, any> | null, custom?: boolean, middleware?: boolean };
export type App = { name: string, definitions: number, clients: number };
export type Approval = { id: string, runId: string, owner: string, app: string, tool: string, arguments: Record<string, any>, requestedArguments?: Record<string, any>, reason: string, message: string, status: "approved" | "cancelled" | "denied" | "expired" | "pending" | "resolved", decisionReason: string | null, createdAt: string, expiresAt: string, decidedAt: string | null, decidedBy?: string | null };
export type ApprovalDecision = { status: "approved" | "cancelled" | "denied" | "expired" | "pending" | "resolved", data?: Record<string, any>, reason?: string | null };
export type Ask = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, goal: string };
export type AskResult = { success: boolean, answer: string, intent: Intent, durationMs: number, runId: string, usage: Usage, output?: any, finishReason?: "length" | "stop" | null, error?: Failure | null };
export type AttachApplet = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null };
/** A file that goes with a message. Give its `data`, or the `id` of one that the same owner has stored. */
export type Attachment = { name: string, data?: string, mediaType?: string | null, id?: string | null, size?: number | null };
export type AttachmentData = { data: string };
export type Backup = { path: string, bytes: number, takenAt: string, leftOut: Array<string> };
export type BuildContext = { query?: string | null, maxTokens?: number | null, app?: string | null, parent?: Parent | null, owner?: string | null };
export type CallRef = { callId: string };
export type CallResult = { callId?: string | null, name: string, output?: any, error?: Failure | null, attachments?: Array<Attachment>, processId?: string | null };
export type CancelRun = { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, keepQueued?: boolean };
export type ChangeProcess = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type ChangeRun = { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type ChangeSchedule = { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
/** The options for the run that answers a channel's message. The message decides the rest. */
export type ChannelRequestOptions = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean };
export type ChannelSender = { channel: string, sender: string, owner: string, code?: string | null, expiresAt?: string | null, pairedAt?: string | null };
export type ChannelStatus = { name: string, app: string, type: "custom" | "email" | "slack" | "sms" | "teams" | "telegram" | "webhook" | "websocket", owner: string, ownerGiven?: boolean, path: string | null, port: number | null, agent: string | null, allowFrom: Array<string> | null, pairing?: boolean, config: Record<string, any>, secrets: Array<string>, request?: ChannelRequestOptions | null, fromSettings?: boolean, url: string | null, connected: boolean, problem: string | null };
export type Check = { name: string, state: "failed" | "ok" | "warning", detail: string, remedy?: string | null };
export type Claim = { id: string, finished?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null };
export type Claimed = { granted: boolean };
export type CommandReply = { text: string | null };
export type Complete = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, prompt: string, system?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, output?: Record<string, any> | null };
export type ConfigChange = { path: string, restartNeeded: boolean, overridden: Array<string> };
export type ConfigEvent = { type: "config", seq: number, agent: string, runId: string, timestamp: string, model: string, tools: Array<string> };
export type Constitution = { path: string, text: string };
export type ContextWindow = { entries: Array<MemoryEntry>, tokens: number };
/** With an `owner`, the browser gets a `user` token, for `app` if that is given. Otherwise an admin's. */
export type CreateLink = { app?: string | null, parent?: Parent | null, owner?: string | null };
export type CreateToken = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, role: "admin" | "user" | "worker", name?: string, handlers?: Array<string>, ttlMs?: number | null };
export type Decide = { id: string, decision: "approve" | "deny", arguments?: Record<string, any> | null, reason?: string | null, always?: boolean, by?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type DecideUnknown = { handler: string, decision: "approve" | "deny", reason?: string | null, by?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Decided = { count: number };
export type Declare = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, definitions: Array<Named> };
export type Declared = { removed: Array<Named> };
export type DefineAgent = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, name: string, instructions?: string, description?: string, capabilities?: Array<string>, tools?: Array<string> | null, toolPolicy?: ToolPolicy | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, reflection?: Reflection | null, team?: Array<string>, output?: Record<string, any> | null, custom?: boolean, middleware?: boolean };
export type DefineChannel = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, type: "custom" | "email" | "slack" | "sms" | "teams" | "telegram" | "webhook" | "websocket", path?: string | null, port?: number | null, secret?: string | null, agent?: string | null, allowFrom?: Array<string> | null, pairing?: boolean, config?: Record<string, any>, request?: ChannelRequestOptions | null };
export type DefineProvider = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, extends?: string | null, apiKey?: string | null, defaultModel?: string | null, contextSize?: number | null, preferred?: boolean, mock?: boolean };
/** With neither `goal` nor `workflow`, it calls the handler of its name, which this connection offers. */
export type DefineSchedule = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, description?: string, goal?: string | null, agent?: string | null, workflow?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, deliverTo?: string | null, cron?: string | null, delayMs?: number | null, timezone?: string | null, misfire?: "all" | "once" | "skip", overlap?: "allow" | "queue" | "skip", idempotent?: boolean, timeoutMs?: number | null, rearm?: boolean };
export type DefineTask = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, name: string, concurrency?: number | null, timeoutMs?: number | null, idempotent?: boolean, public?: boolean };
export type DefineTool = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, name: string, description?: string, parameters?: Record<string, any> | null, requiresApproval?: boolean, hasApprovalRule?: boolean, approvalTimeoutMs?: number | null, idempotent?: boolean, timeoutMs?: number | null };
export type DefineTrigger = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, description?: string, goal?: string | null, agent?: string | null, workflow?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, deliverTo?: string | null, event: string, filter?: Record<string, any>, cooldownMs?: number, cooldownKey?: string | null };
export type DefineWatcher = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, description?: string, goal?: string | null, agent?: string | null, workflow?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, deliverTo?: string | null, pattern: string, cwd?: string | null, action?: string, handler?: string | null, debounceMs?: number };
export type DefineWorkflow = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, id?: string | null, name?: string | null, description?: string, steps?: Array<any>, code?: string | null, output?: any, version?: number | string, public?: boolean, type?: "workflow", createdAt?: any, updatedAt?: any };
export type Defined = { name: string, app: string, changed: boolean, version?: string | null };
export type DelegationEvent = { type: "delegation", seq: number, agent: string, runId: string, timestamp: string, member: string, task: string, childRunId: string };
export type Delivery = { seq: number, type: string, timestamp: string, data: any, runId: string | null, owner: string | null, causedBy: number | null, subscriptionId: string };
export type DeliveryReceipt = { runId: string, address: string, success: boolean, status: "failed" | "pending" | "sent", messageIds?: Array<string>, error?: Failure | null };
export type Dismiss = { runId?: string | null, name?: string | null, all?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Dismissed = { count: number };
export type Document = { source: string, format: "csv" | "docx" | "epub" | "html" | "json" | "mail" | "markdown" | "pdf" | "pptx" | "rtf" | "text" | "xlsx", chunks: number, owner: string, shared: boolean, metadata: Record<string, any>, ingestedAt: string, warnings?: Array<string> };
export type Done = { ok?: boolean };
export type EmbedderStatus = { name: string, state: "down" | "idle" | "indexing" | "off" | "ready", pending: number, detail?: string | null };
export type EndSession = { status?: "abandoned" | "completed" | "failed", sessionId?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Enqueue = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, handler: string, payload?: any, maxRetries?: number, delayMs?: number };
export type ErrorEvent = { type: "error", seq: number, agent: string, runId: string, timestamp: string, error: Failure };
export type Event = { seq: number, type: string, timestamp: string, data: any, runId: string | null, owner: string | null, causedBy: number | null };
export type Evidence = { sources?: Array<string>, confidence?: number };
export type ExportOwner = { owner: string, cursor?: string | null, app?: string | null, parent?: Parent | null };
export type Failure = { code: string, message: string, data?: Record<string, any> };
export type Farewell = { dormant: Array<string> };
export type Firing = { time: string, outcome: "backoff" | "chain_limit" | "cooldown" | "error" | "fired" | "missed" | "overlap" | "own_event" | "queued", dueAt: string | null, eventSeq: number | null, missed: number, runId: string | null, status: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting" | null, error: Failure | null };
export type Follow = { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, after?: number, followId?: string | null };
export type FollowThread = { app?: string | null, parent?: Parent | null, owner?: string | null, threadId: string, after?: number, before?: number | null, limit?: number, timeoutMs?: number };
export type Forget = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Forgotten = { ok?: boolean, shownFor?: Array<ShownFor> };
export type ForkRun = { runId: string, at?: string, model?: string | ModelChoice | null, instructions?: string | null, dryRun?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type GatewayStatus = { url: string | null, routes: Array<string>, connections: number };
export type GetAttachment = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null };
export type GetContext = { threadId: string, app?: string | null, parent?: Parent | null, owner?: string | null };
export type GetMemory = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null };
export type GetProcess = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null };
export type GetPrompt = { runId: string, step?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null };
export type GetRun = { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null };
/** What an owner's runs may do unasked: any request to `host`; or call `tool`, with `arguments` if they are set. */
export type Grant = { id: string, owner: string, host: string | null, tool: string | null, app: string | null, arguments: Record<string, any> | null, grantedBy: string | null, createdAt: string };
export type HandlerStats = { pending?: number, running?: number, waiting?: number, completed?: number, failed?: number, cancelled?: number, handler: string, clients: number, concurrency: number | null };
export type HeldVersion = { kind: string, name: string, version: string };
export type Hello = { app?: string | null, parent?: Parent | null, instanceId?: string | null, answersChecks?: boolean, keepsResults?: boolean, answersPings?: boolean, settings?: Record<string, any>, variables?: Record<string, string> };
export type ImportMemories = { entries: Array<IncomingMemory>, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Imported = { ids: Array<string | null>, added: number };
export type IncomingMemory = { entry: PortableMemory, copiesBefore?: number, summarises?: Array<string> };
export type Ingest = { content?: string | null, source?: string | null, data?: string | null, format?: "csv" | "docx" | "epub" | "html" | "json" | "mail" | "markdown" | "pdf" | "pptx" | "rtf" | "text" | "xlsx" | null, shared?: boolean, metadata?: Record<string, any>, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Intent = { id: string, goal: string, type: "action" | "observation" | "query", priority: number, owner: string, agent: string, threadId: string | null, metadata: Record<string, any>, status: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting", createdAt: string, evidence?: Evidence | null };
export type IntentResult_PlanData_ = { success: boolean, summary: string, evidence?: Evidence, data?: PlanData | null, durationMs?: number, runId?: string | null, usage?: Usage, error?: Failure | null };
export type InterruptEvent = { type: "interrupt", seq: number, agent: string, runId: string, timestamp: string, approval: Approval };
export type Invoke = { kind: string, name: string, callId: string, runId: string, input: any, attempt?: number, owner: string, threadId?: string | null, metadata?: Record<string, any>, scope?: string | null };
export type InvokeResult = { success: boolean, output?: any, error?: Failure | null, runId: string, attachments?: Array<Attachment> };
export type InvokeTool = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, name: string, arguments?: Record<string, any>, dryRun?: boolean };
export type JournalEntry = { id: number, type: "action" | "decision" | "error" | "milestone" | "observation" | "reflection" | "thought", content: string, owner: string, createdAt: string, runId: string | null, sessionId?: string | null, event?: string | null, confidence?: number | null, metadata?: Record<string, any>, score?: number | null };
export type JournalSession = { id: string, goal: string, status: "active" | "abandoned" | "completed" | "failed", startedAt: string, endedAt: string | null };
export type KillEvent = { type: "kill", seq: number, agent: string, runId: string, timestamp: string };
export type LayerStats = { entries: number, archived: number, tokens: number, budget: number };
export type LifecycleEvent = { type: "lifecycle", seq: number, agent: string, runId: string, timestamp: string, status: string, approval?: Approval | null };
export type Link = { url: string, expiresAt: string };
export type ListApprovals = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, status?: "approved" | "cancelled" | "denied" | "expired" | "pending" | "resolved" | "all", runId?: string | null };
export type ListDocuments = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null };
export type ListEvents = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, pattern?: string, after?: number | null, runId?: string | null, newestFirst?: boolean };
export type ListFirings = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, name: string };
export type ListJournal = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, type?: "action" | "decision" | "error" | "milestone" | "observation" | "reflection" | "thought" | null, sessionId?: string | null, runId?: string | null, after?: number | null };
export type ListMemories = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tags?: Array<string>, archived?: boolean | null, shared?: boolean, pinned?: boolean | null, replaced?: boolean | null };
export type ListMessages = { threadId: string, app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null };
export type ListProcesses = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, threadId?: string | null, ended?: boolean | null };
export type ListRuns = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, status?: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting" | null, kind?: string | null, name?: string | null, parentId?: string | null, threadId?: string | null, metadata?: Record<string, any> };
export type ListSpend = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, since?: string | null };
export type ListTasks = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, status?: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting" | null, handler?: string | null };
export type ListThreads = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null };
export type Listing = { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null };
export type LlmCallEvent = { type: "llm_call", seq: number, agent: string, runId: string, timestamp: string, model: string, text: string, toolCalls: Array<string>, usage: Usage };
export type Lost = { subscriptionId: string, message: string };
/** With no `owner`, and a caller that may see them all, it covers every owner. */
export type Maintain = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number };
export type Maintained = { count: number };
export type MemoryEntry = { id: string, content: string, layer: "episodic" | "longterm" | "shortterm" | "working", tags: Array<string>, importance: number, source: string | null, owner: string, shared: boolean, threadId: string | null, metadata: Record<string, any>, tokens: number, archived: boolean, createdAt: string, expiresAt: string | null, repeatedAt?: string | null, pinned?: boolean, replacedBy?: string | null, score?: number | null, similarity?: number | null };
export type MemoryStats = { entries: number, layers: Record<string, LayerStats>, embedder: EmbedderStatus };
export type Message = { role: "assistant" | "system" | "tool" | "user", content: string, toolCalls?: Array<ToolCall>, toolCallId?: string | null, attachments?: Array<Attachment>, extra?: Record<string, any>, model?: string | null, status?: "awaiting_approval" | "running" | null };
export type ModelChoice = { provider?: string | null, model?: string | null, fallbacks?: Array<string> | null, maxRetries?: number | null };
/** Further parameters of a model call. One that the model is known not to take is left out. */
export type ModelSettings = { topP?: number | null, stop?: string | Array<string> | null, seed?: number | null, toolChoice?: string | Record<string, any> | null, parallelToolCalls?: boolean | null, extraBody?: Record<string, any> | null };
/** A definition or a handler, within an app. */
export type Named = { kind: string, name: string };
export type NewToken = { id: string, name: string, role: "admin" | "user" | "worker", owner: string | null, app: string | null, handlers: Array<string>, createdAt: string, expiresAt?: string | null, token: string };
export type Notice = { topic: string, message: string, done?: number | null, total?: number | null };
export type NotificationEvent = { type: "notification", seq: number, agent: string, runId: string, timestamp: string, message: string };
export type Offer = { app?: string | null, parent?: Parent | null, handlers: Array<Named>, versions?: Array<HeldVersion>, declared?: Array<Named> | null, tools?: Array<DefineTool> };
export type OfferedTool = { name: string, description: string, parameters: Record<string, any> };
export type OpenApplet = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, threadId: string, url: string };
export type OutputEvent = { type: "structured_output", seq: number, agent: string, runId: string, timestamp: string, output: any };
export type Owned = { app?: string | null, parent?: Parent | null, owner?: string | null };
export type Owner = { owner: string, timezone: string };
export type OwnerRecord = { type: string, fields: Record<string, any> };
export type OwnerRemoved = { ok?: boolean, backups?: Array<string>, keptWorkspace?: string | null };
export type OwnerSummary = { owner: string, memories: number, documents: number, threads: number, runs: number };
export type Page_AccessToken_ = { items: Array<AccessToken>, nextCursor?: string | null };
export type Page_Agent_ = { items: Array<Agent>, nextCursor?: string | null };
export type Page_App_ = { items: Array<App>, nextCursor?: string | null };
export type Page_Approval_ = { items: Array<Approval>, nextCursor?: string | null };
export type Page_ChannelSender_ = { items: Array<ChannelSender>, nextCursor?: string | null };
export type Page_ChannelStatus_ = { items: Array<ChannelStatus>, nextCursor?: string | null };
export type Page_Document_ = { items: Array<Document>, nextCursor?: string | null };
export type Page_Event_ = { items: Array<Event>, nextCursor?: string | null };
export type Page_Firing_ = { items: Array<Firing>, nextCursor?: string | null };
export type Page_Grant_ = { items: Array<Grant>, nextCursor?: string | null };
export type Page_JournalEntry_ = { items: Array<JournalEntry>, nextCursor?: string | null };
export type Page_MemoryEntry_ = { items: Array<MemoryEntry>, nextCursor?: string | null };
export type Page_Message_ = { items: Array<Message>, nextCursor?: string | null };
export type Page_OwnerRecord_ = { items: Array<OwnerRecord>, nextCursor?: string | null };
export type Page_OwnerSummary_ = { items: Array<OwnerSummary>, nextCursor?: string | null };
export type Page_Plugin_ = { items: Array<Plugin>, nextCursor?: string | null };
export type Page_PortableMemory_ = { items: Array<PortableMemory>, nextCursor?: string | null };
export type Page_ProcessInfo_ = { items: Array<ProcessInfo>, nextCursor?: string | null };
export type Page_Provider_ = { items: Array<Provider>, nextCursor?: string | null };
export type Page_Run_ = { items: Array<Run>, nextCursor?: string | null };
export type Page_Schedule_ = { items: Array<Schedule>, nextCursor?: string | null };
export type Page_Skill_ = { items: Array<Skill>, nextCursor?: string | null };
export type Page_SpendEntry_ = { items: Array<SpendEntry>, nextCursor?: string | null };
export type Page_ThreadInfo_ = { items: Array<ThreadInfo>, nextCursor?: string | null };
export type Page_Tool_ = { items: Array<Tool>, nextCursor?: string | null };
export type Page_Trigger_ = { items: Array<Trigger>, nextCursor?: string | null };
export type Page_Watcher_ = { items: Array<Watcher>, nextCursor?: string | null };
export type Page_Workflow_ = { items: Array<Workflow>, nextCursor?: string | null };
export type Pair = { code: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Params = { app?: string | null, parent?: Parent | null };
/** The handler call from inside which a call is made. */
export type Parent = { runId: string, callId: string, named?: boolean };
export type Passage = { content: string, source: string, index: number, heading: string, page: number | null, startLine: number, endLine: number, metadata: Record<string, any>, score: number, similarity: number | null };
export type PastResult = { output: any, id?: string | null };
export type Pin = { id: string, pinned?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Plan = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, goal: string, maxSteps?: number | null, agent?: string | null, model?: string | ModelChoice | null, timeoutMs?: number | null };
export type PlanData = { steps: Array<PlanStep> };
export type PlanStep = { description: string, agent: string, status: "cancelled" | "completed" | "failed" | "pending" | "running" | "skipped", result?: string | null, error?: Failure | null, runId?: string | null };
export type Plugin = { name: string, app: string, distribution: string, version: string, serving: boolean, definitions: Array<Named>, problem?: string | null };
export type Poll = { app?: string | null, parent?: Parent | null, waits?: Array<Wait>, runIds?: Array<string> };
export type Polled = { ended?: Recorded | null, isIdle?: boolean, dueInMs?: number | null };
export type Pong = { pong?: boolean };
/** One line of an export. Vectors are left out: the daemon that imports it makes its own. */
export type PortableMemory = { id?: string | null, content: string, owner?: string | null, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tags?: Array<string>, importance?: number | null, importanceAt?: string | null, source?: string | null, shared?: boolean, threadId?: string | null, metadata?: Record<string, any>, createdAt?: string | null, expiresAt?: string | null, archived?: boolean, summary?: string | null, repeatedAt?: string | null, pinned?: boolean, replaced?: boolean };
export type Preview = { app?: string | null, parent?: Parent | null, cron: string, timezone?: string | null, after?: string | null, count?: number };
/** Something that drops, holds or strands work. It leaves the list by itself once its cause is gone. */
export type Problem = { code: string, message: string, remedy: string };
export type ProcessInfo = { id: string, type: string, tool: string, arguments: Record<string, any>, callId: string, status: "cancelled" | "completed" | "failed" | "running" | "suspended" | "waiting", description: string, state: any, revision: number, tools: Array<string>, owner: string, app: string, threadId: string | null, output: any, error: Failure | null, createdAt: string, savedAt: string, endedAt: string | null, window?: Window | null };
export type ProcessStarted = { processId: string };
export type ProcessTool = { name: string, description?: string, parameters?: Record<string, any> | null, requiresApproval?: boolean, idempotent?: boolean, timeoutMs?: number | null };
export type ProgressEvent = { type: "progress", seq: number, agent: string, runId: string, timestamp: string, text: string, callId: string };
export type Promote = { id: string, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
/** The request of one model call. What has been erased since shows as `[removed]`. */
export type Prompt = { step: string, model: string, messages: Array<Message>, tools: Array<OfferedTool>, breakReason: "clipping" | "history" | "instructions" | "model" | "summary" | "tools" | null };
export type Provider = { name: string, app: string, extends?: string | null, defaultModel?: string | null, contextSize?: number | null, preferred?: boolean, mock?: boolean };
export type ProviderCall = { name: string, arguments?: Record<string, any> | string, id?: string | null };
export type ProviderToken = { app?: string | null, parent?: Parent | null, callId: string, text: string, offset: number };
export type Publish = { type: string, data?: any, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type PutQuestion = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, message: string, data?: Record<string, any> };
export type QueryDocuments = { query: string, limit?: number, source?: string | null, minSimilarity?: number | null, app?: string | null, parent?: Parent | null, owner?: string | null };
export type QueueStats = { pending?: number, running?: number, waiting?: number, completed?: number, failed?: number, cancelled?: number, handlers: Array<HandlerStats> };
export type ReadSkill = { name: string, file?: string | null, app?: string | null, parent?: Parent | null };
export type Recall = { query: string, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, limit?: number, tags?: Array<string>, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, minSimilarity?: number | null, app?: string | null, parent?: Parent | null, owner?: string | null };
export type ReceiveMessage = { app?: string | null, parent?: Parent | null, channel: string, id: string, sender: string, content: string, conversation?: string | null, room?: string | null, replyTo?: string | null, attachments?: Array<Attachment>, metadata?: Record<string, any> };
/** How a wait or a step ended. */
export type Recorded = { key: string, endedAt: number, output?: any, error?: Failure | null };
export type Records = { items: Array<Recorded> };
export type Reflect = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, sessionId?: string | null, limit?: number, model?: string | ModelChoice | null };
/** What is left out comes from the setting `reflection`. */
export type Reflection = { enabled?: boolean, threshold?: number | null, maxAttempts?: number | null };
export type ReflectionEvent = { type: "reflection", seq: number, agent: string, runId: string, timestamp: string, score: number, feedback: string };
export type Release = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, all?: boolean };
export type Released = { count: number };
export type Remember = { content: string, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tags?: Array<string>, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, importance?: number | null, source?: string | null, shared?: boolean, threadId?: string | null, metadata?: Record<string, any>, createdAt?: string | null, ttlMs?: number | null, replaces?: string | null, pinned?: boolean | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Remove = { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type RemoveDocument = { source: string, shared?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type RemoveOwner = { owner: string, app?: string | null, parent?: Parent | null };
export type RemoveThread = { threadId: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Replayed = { app?: string | null, parent?: Parent | null, runIds: Array<string> };
export type ReplyToMessage = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, content: string, subject?: string | null, attachments?: Array<Attachment>, waitMs?: number, messageId: string };
export type Report = { app?: string | null, parent?: Parent | null, callId: string, output?: any, error?: Failure | null };
export type ReportProgress = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, text: string };
export type Restore = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type RevokeGrant = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type RevokeToken = { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Run = { runId: string, kind: string, name: string, status: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting", owner: string, app: string, priority: number, parentId: string | null, causedBy: number | null, input: any, output: any, error: Failure | null, usage: Usage, waitingOn: Array<string>, createdAt: string, startedAt: string | null, endedAt: string | null, steps?: Array<Step> };
export type RunAgent = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, messages: Array<RunMessage>, followId?: string | null, after?: number };
export type RunCommand = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, threadId: string, text: string };
export type RunEvent = { runId: string, followId: string | null, event: LifecycleEvent | TextEvent | ProgressEvent | ConfigEvent | TranscriptEvent | LlmCallEvent | ThoughtEvent | ToolCallEvent | ToolResultEvent | DelegationEvent | InterruptEvent | ReflectionEvent | NotificationEvent | OutputEvent | KillEvent | ErrorEvent };
export type RunMessage = { role: "assistant" | "user", content?: string, toolCalls?: Array<ProviderCall>, toolResults?: Array<PastResult>, attachments?: Array<Attachment> };
export type RunOutcome = { status: "complete" | "interrupted", runId: string, agent: string, usage: Usage, answer?: string, output?: any, finishReason?: "length" | "stop", approvals?: Array<Approval> };
/** The daemon invokes it on this connection, as a handler of the kind `step` that is named after its run. */
export type RunStep = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, name: string, idempotent?: boolean, timeoutMs?: number | null };
export type RunWorkflow = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, id: string, input?: Record<string, any>, timeoutMs?: number | null };
export type SaveApplet = { id: string, snapshot: Snapshot, app?: string | null, parent?: Parent | null, owner?: string | null };
export type SaveProcess = { app?: string | null, parent?: Parent | null, snapshot: Snapshot };
export type Saved = { proceed: boolean };
export type Schedule = { name: string, app: string, owner?: string | null, description?: string, target: Target, priority?: number, deliverTo?: string | null, cron?: string | null, delayMs?: number | null, timezone?: string | null, misfire?: "all" | "once" | "skip", overlap?: "allow" | "queue" | "skip", paused?: boolean, nextAt?: string | null, backoffUntil?: string | null, last?: Firing | null };
export type SearchJournal = { query: string, limit?: number, type?: "action" | "decision" | "error" | "milestone" | "observation" | "reflection" | "thought" | null, app?: string | null, parent?: Parent | null, owner?: string | null };
export type Send = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId: string, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, content: string };
export type SendMessage = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, content: string, subject?: string | null, attachments?: Array<Attachment>, waitMs?: number, address: string };
export type SetConfig = { values: Record<string, any>, app?: string | null, parent?: Parent | null };
export type SetHeartbeat = { app?: string | null, parent?: Parent | null, intervalMs: number };
export type ShownFor = { runId: string, owner: string, threadId: string | null };
export type Shutdown = { app?: string | null, parent?: Parent | null, shutdownTimeoutMs?: number | null };
export type Signal = { runId: string, name: string, data?: any, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Skill = { name: string, description: string, path: string, problem?: string | null };
export type SkillText = { name: string, description: string, content: string, files: Array<string> };
export type Snapshot = { state?: any, description?: string, tools?: Array<ProcessTool>, revision?: number, window?: Window | null };
export type SpendEntry = { day: string, owner: string, model: string, usage: Usage };
export type StartProcess = { app?: string | null, parent?: Parent | null, type: string, tool: string, arguments?: Record<string, any>, snapshot: Snapshot };
export type StartSession = { goal?: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Started = { runId: string };
export type Status = { version: string, pid: number, dataDir: string, startedAt: string, uptimeMs: number, autoStarted: boolean, healthy: boolean, problems: Array<string>, clients: number, model: string | null, runs: Record<string, number>, pendingApprovals: number, components?: Record<string, any>, problemDetails?: Array<Problem> };
export type Step = { key: string, name: string, status: "completed" | "failed" | "started", attempt: number, startedAt: string, endedAt: string | null, result: any, error: Failure | null, lateResult: any };
export type StepOutcome = { output?: any, error?: Failure | null };
export type StepResult = { id: string, name: string, type: string, status: "cancelled" | "completed" | "failed" | "pending" | "running" | "skipped", output?: any, error?: Failure | null, attempts?: number, runId?: string | null, startedAt?: string | null, endedAt?: string | null };
export type Stopping = { onPurpose: boolean };
export type Stream = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, goal: string, followId?: string | null, after?: number };
export type Subscribe = { app?: string | null, parent?: Parent | null, owner?: string | null, pattern?: string, after?: number | null, subscriptionId?: string | null };
export type SubscribeToMessages = { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, channel?: string, idempotent?: boolean };
export type Subscribed = { subscriptionId: string, after: number };
export type TakeBackup = { app?: string | null, parent?: Parent | null, path?: string | null };
/** The kind of run that a rule starts, and what that run is given. */
export type Target = { kind: string, input: any };
export type TextEvent = { type: "text", seq: number, agent: string, runId: string, timestamp: string, text: string, step: string, offset: number, pieces?: Array<number> };
export type ThoughtEvent = { type: "thought", seq: number, agent: string, runId: string, timestamp: string, text: string };
export type ThreadContext = { summary: string | null, messages: Array<Message> };
export type ThreadInfo = { threadId: string, owner: string, agent: string | null, messages: number, createdAt: string, updatedAt: string };
export type ThreadMessage = { seq: number, type: "approval" | "error" | "input" | "reply" | "tool_calls" | "tool_results", runId?: string | null, timestamp: string, text?: string, attachments?: Array<Attachment>, output?: any, calls?: Array<ToolCall>, results?: Array<CallResult>, error?: Failure | null };
export type ThreadMessages = { items: Array<ThreadMessage> };
export type Token = { runId: string, token: string, step: string, offset: number };
export type Tool = { name: string, description: string, parameters: Record<string, any>, source: string, app?: string | null, requiresApproval?: boolean, hasApprovalRule?: boolean, approvalTimeoutMs?: number | null, idempotent?: boolean, timeoutMs?: number | null, optIn?: boolean, actsAs?: string | null, untrustedServer?: string | null };
export type ToolCall = { id: string, name: string, arguments: string, extra?: Record<string, any> };
export type ToolCallEvent = { type: "tool_call", seq: number, agent: string, runId: string, timestamp: string, tool: string, callId: string, arguments: Record<string, any>, dryRun?: boolean };
/** Patterns of tool names. Deny wins; with no `allow`, whatever is not denied is allowed. */
export type ToolPolicy = { allow?: Array<string> | null, deny?: Array<string> };
export type ToolResultEvent = { type: "tool_result", seq: number, agent: string, runId: string, timestamp: string, tool: string, callId: string, output?: string | null, error?: Failure | null };
export type TranscriptEvent = { type: "transcript_init", seq: number, agent: string, runId: string, timestamp: string, messages: number, goal: string };
export type Trigger = { name: string, app: string, owner?: string | null, description?: string, target: Target, priority?: number, deliverTo?: string | null, event: string, filter?: Record<string, any>, cooldownMs?: number, cooldownKey?: string | null, last?: Firing | null };
export type Unfollow = { app?: string | null, parent?: Parent | null, owner?: string | null, followId: string, cancelRunId?: string | null };
export type Unpair = { address: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null };
export type Unsubscribe = { subscriptionId: string, app?: string | null, parent?: Parent | null, owner?: string | null };
export type UpdateOwner = { app?: string | null, parent?: Parent | null, owner?: string | null, timezone?: string | null };
/** What a run and its children have spent. */
export type Usage = { inputTokens?: number, outputTokens?: number, totalTokens?: number, modelCalls?: number, costUsd?: number, unpricedCalls?: number, cachedTokens?: number, cacheWriteTokens?: number, reasoningTokens?: number };
export type Wait = { key: string, signal?: string | null, timeoutMs?: number | null };
export type WaitRun = { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, timeoutMs?: number | null };
export type Watcher = { name: string, app: string, owner?: string | null, description?: string, target: Target, priority?: number, deliverTo?: string | null, folder: string, pattern: string, action: string, debounceMs: number, last?: Firing | null };
export type Welcome = { version: string, pid: number, autoStarted: boolean, maxMessageBytes: number, maxNesting: number, role?: "admin" | "user" | "worker", owner?: string | null, maxValues?: number, databaseId?: string };
/** What a process shows beside the chat in the browser app. Give one of `url`, `html` and `file`. */
export type Window = { title?: string, url?: string | null, html?: string | null, file?: Attachment | null };
export type Workflow = { id: string, name: string, app: string, description?: string, steps: Array<any>, code?: string | null, output?: any, version?: number | string, public?: boolean };
export type WorkflowInstance = { id: string, workflowId: string, workflowStatus: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting", input: Record<string, any>, steps: Array<StepResult>, output: any, error: Failure | null, usage: Usage, createdAt: string, endedAt: string | null };

export interface Methods {
  /** Store an agent. */
  "agent.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, name: string, instructions?: string, description?: string, capabilities?: Array<string>, tools?: Array<string> | null, toolPolicy?: ToolPolicy | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, reflection?: Reflection | null, team?: Array<string>, output?: Record<string, any> | null, custom?: boolean, middleware?: boolean }, result: Defined };
  /** Ask for an approval, and wait for it. */
  "agent.interrupt": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, message: string, data?: Record<string, any> }, result: ApprovalDecision };
  /** List agents. */
  "agent.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Agent_ };
  /** Remove an agent. Its unfinished runs carry on. */
  "agent.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Run an agent on a conversation, with `run.event` notifications, until it ends or needs an approval. */
  "agent.run": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, messages: Array<RunMessage>, followId?: string | null, after?: number }, result: RunOutcome };
  /** Say what the app's code defines, and remove what it declared last time and no longer does. */
  "app.declare": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, definitions: Array<Named> }, result: Declared };
  /** List the apps that have definitions. */
  "app.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_App_ };
  /** Remove all of an app's definitions. */
  "app.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Host an applet on this connection, in place of any other. */
  "applet.attach": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Snapshot };
  /** Start a Web Applet as a process of a thread. */
  "applet.open": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, threadId: string, url: string }, result: ProcessStarted };
  /** Store the data and actions of a hosted applet. */
  "applet.save": { params: { id: string, snapshot: Snapshot, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Saved };
  /** Become the one process that decides an approval in code. It waits while another is doing so. */
  "approval.claim": { params: { id: string, finished?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Claimed };
  /** Approve or deny. The first decision wins. */
  "approval.decide": { params: { id: string, decision: "approve" | "deny", arguments?: Record<string, any> | null, reason?: string | null, always?: boolean, by?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Approval };
  /** Approve or deny all the pending unknown outcomes of one handler. */
  "approval.decideUnknown": { params: { handler: string, decision: "approve" | "deny", reason?: string | null, by?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Decided };
  /** List approvals, by default the pending. */
  "approval.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, status?: "approved" | "cancelled" | "denied" | "expired" | "pending" | "resolved" | "all", runId?: string | null }, result: Page_Approval_ };
  /** Fetch the bytes of a stored attachment. */
  "attachment.get": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: AttachmentData };
  /** Carry out a chat's slash command on a thread. */
  "channel.command": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, threadId: string, text: string }, result: CommandReply };
  /** Connect a channel, and store it. */
  "channel.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, type: "custom" | "email" | "slack" | "sms" | "teams" | "telegram" | "webhook" | "websocket", path?: string | null, port?: number | null, secret?: string | null, agent?: string | null, allowFrom?: Array<string> | null, pairing?: boolean, config?: Record<string, any>, request?: ChannelRequestOptions | null }, result: Defined };
  /** List channels, without their secrets. */
  "channel.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_ChannelStatus_ };
  /** Admit a sender: as `owner` if given, and else as their own. */
  "channel.pair": { params: { code: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: ChannelSender };
  /** Hand in a custom adapter's message. */
  "channel.receive": { params: { app?: string | null, parent?: Parent | null, channel: string, id: string, sender: string, content: string, conversation?: string | null, room?: string | null, replyTo?: string | null, attachments?: Array<Attachment>, metadata?: Record<string, any> }, result: Acceptance };
  /** Disconnect a channel, and forget its secrets. */
  "channel.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Answer a message where it came from. */
  "channel.reply": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, content: string, subject?: string | null, attachments?: Array<Attachment>, waitMs?: number, messageId: string }, result: DeliveryReceipt };
  /** Send a message to `channel:recipient`. */
  "channel.send": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, content: string, subject?: string | null, attachments?: Array<Attachment>, waitMs?: number, address: string }, result: DeliveryReceipt };
  /** List the senders who are paired, or have a code. */
  "channel.senders": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_ChannelSender_ };
  /** Handle the messages of one channel, or of all the app's. They wait while the handler is away. */
  "channel.subscribe": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, channel?: string, idempotent?: boolean }, result: Defined };
  /** Undo a pairing. What the sender's owner holds stays. */
  "channel.unpair": { params: { address: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Remove a message handler. */
  "channel.unsubscribe": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, channel?: string, idempotent?: boolean }, result: Done };
  /** Say that this process will not come back. */
  "client.goodbye": { params: { app?: string | null, parent?: Parent | null }, result: Farewell };
  /** Name this connection's app and process. Optional. */
  "client.hello": { params: { app?: string | null, parent?: Parent | null, instanceId?: string | null, answersChecks?: boolean, keepsResults?: boolean, answersPings?: boolean, settings?: Record<string, any>, variables?: Record<string, string> }, result: Welcome };
  /** Show the settings in force, without secrets. */
  "config.get": { params: { app?: string | null, parent?: Parent | null }, result: Record<string, any> };
  /** Change keys in kernova.toml, all or none. */
  "config.set": { params: { values: Record<string, any>, app?: string | null, parent?: Parent | null }, result: ConfigChange };
  /** Show the text that opens every prompt. */
  "constitution.get": { params: { app?: string | null, parent?: Parent | null }, result: Constitution };
  /** For tests: move an ephemeral daemon's clock on, and wait for the work that falls due. */
  "daemon.advanceClock": { params: { app?: string | null, parent?: Parent | null, ms: number }, result: Done };
  /** Write a backup, while work goes on. */
  "daemon.backup": { params: { app?: string | null, parent?: Parent | null, path?: string | null }, result: Backup };
  /** Try the database, model, embedder and sandbox. */
  "daemon.check": { params: { app?: string | null, parent?: Parent | null }, result: Array<Check> };
  /** Set the heartbeat's interval while this connection lasts. */
  "daemon.setHeartbeat": { params: { app?: string | null, parent?: Parent | null, intervalMs: number }, result: Done };
  /** Drain, then exit. */
  "daemon.shutdown": { params: { app?: string | null, parent?: Parent | null, shutdownTimeoutMs?: number | null }, result: Done };
  /** Report health and load. */
  "daemon.status": { params: { app?: string | null, parent?: Parent | null }, result: Status };
  /** List events, oldest first. */
  "event.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, pattern?: string, after?: number | null, runId?: string | null, newestFirst?: boolean }, result: Page_Event_ };
  /** Append an event of your own type. */
  "event.publish": { params: { type: string, data?: any, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Event };
  /** Follow the log, from now or from `after`. */
  "event.subscribe": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, pattern?: string, after?: number | null, subscriptionId?: string | null }, result: Subscribed };
  /** End a subscription. */
  "event.unsubscribe": { params: { subscriptionId: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Done };
  /** Show the gateway's address and routes. */
  "gateway.status": { params: { app?: string | null, parent?: Parent | null }, result: GatewayStatus };
  /** List standing grants, oldest first. */
  "grant.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Grant_ };
  /** Remove a standing grant. */
  "grant.revoke": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Serve handlers that are already defined. */
  "handler.offer": { params: { app?: string | null, parent?: Parent | null, handlers: Array<Named>, versions?: Array<HeldVersion>, declared?: Array<Named> | null, tools?: Array<DefineTool> }, result: Done };
  /** From durable code, start waits, and end the first that is ready. */
  "handler.poll": { params: { app?: string | null, parent?: Parent | null, waits?: Array<Wait>, runIds?: Array<string> }, result: Polled };
  /** From durable code, get its ended waits and steps. */
  "handler.records": { params: { app?: string | null, parent?: Parent | null }, result: Records };
  /** From durable code, say which steps it has replayed. */
  "handler.replayed": { params: { app?: string | null, parent?: Parent | null, runIds: Array<string> }, result: Done };
  /** Hand in a result whose connection was lost. */
  "handler.report": { params: { app?: string | null, parent?: Parent | null, callId: string, output?: any, error?: Failure | null }, result: Done };
  /** From inside a handler, run a function at most once. */
  "handler.step": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, name: string, idempotent?: boolean, timeoutMs?: number | null }, result: StepOutcome };
  /** Take no new calls on this connection. */
  "handler.withdraw": { params: { app?: string | null, parent?: Parent | null }, result: Done };
  /** Start an agent run and wait for its answer. */
  "intent.ask": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, goal: string }, result: AskResult };
  /** Have a model plan a goal, and run its steps. */
  "intent.plan": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, goal: string, maxSteps?: number | null, agent?: string | null, model?: string | ModelChoice | null, timeoutMs?: number | null }, result: IntentResult_PlanData_ };
  /** Wait for the answer of an agent run. */
  "intent.result": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: AskResult };
  /** As `intent.ask`, with the text as it is written. */
  "intent.stream": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, goal: string, followId?: string | null, after?: number }, result: AskResult };
  /** Start an agent run and return its id. */
  "intent.submit": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId?: string | null, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, goal: string }, result: Started };
  /** Write an entry. */
  "journal.add": { params: { content: string, type?: "action" | "decision" | "error" | "milestone" | "observation" | "reflection" | "thought", confidence?: number | null, metadata?: Record<string, any>, sessionId?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: JournalEntry };
  /** Close a session. */
  "journal.endSession": { params: { status?: "abandoned" | "completed" | "failed", sessionId?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: JournalSession };
  /** List entries, newest first. */
  "journal.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, type?: "action" | "decision" | "error" | "milestone" | "observation" | "reflection" | "thought" | null, sessionId?: string | null, runId?: string | null, after?: number | null }, result: Page_JournalEntry_ };
  /** Have the model reflect on recent entries. */
  "journal.reflect": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, sessionId?: string | null, limit?: number, model?: string | ModelChoice | null }, result: JournalEntry };
  /** Find entries, best first. */
  "journal.search": { params: { query: string, limit?: number, type?: "action" | "decision" | "error" | "milestone" | "observation" | "reflection" | "thought" | null, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Array<JournalEntry> };
  /** Open a session. */
  "journal.startSession": { params: { goal?: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: JournalSession };
  /** Delete the entries that have expired. */
  "memory.cleanup": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number }, result: Maintained };
  /** Summarise and archive entries of nearly full layers. */
  "memory.consolidate": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number }, result: Maintained };
  /** Choose entries within a token budget. */
  "memory.context": { params: { query?: string | null, maxTokens?: number | null, app?: string | null, parent?: Parent | null, owner?: string | null }, result: ContextWindow };
  /** Archive the entries that have faded. */
  "memory.decay": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number }, result: Maintained };
  /** List every owner's entries whole, first stored first. */
  "memory.export": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_PortableMemory_ };
  /** Erase an entry, with its summaries and the daemon's copies of it. */
  "memory.forget": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Forgotten };
  /** Show one entry. */
  "memory.get": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: MemoryEntry };
  /** Store exported entries that are not there yet. */
  "memory.import": { params: { entries: Array<IncomingMemory>, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Imported };
  /** List an owner's entries, last stored first. */
  "memory.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tags?: Array<string>, archived?: boolean | null, shared?: boolean, pinned?: boolean | null, replaced?: boolean | null }, result: Page_MemoryEntry_ };
  /** Show an entry in every prompt, or stop doing so. */
  "memory.pin": { params: { id: string, pinned?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: MemoryEntry };
  /** Move an entry to a more lasting layer. */
  "memory.promote": { params: { id: string, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: MemoryEntry };
  /** Find entries, best first. */
  "memory.recall": { params: { query: string, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, limit?: number, tags?: Array<string>, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, minSimilarity?: number | null, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Array<MemoryEntry> };
  /** Store an entry, or refresh one that it repeats. */
  "memory.remember": { params: { content: string, layer?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, tags?: Array<string>, tier?: "episodic" | "longterm" | "shortterm" | "working" | "system1" | "system2" | null, importance?: number | null, source?: string | null, shared?: boolean, threadId?: string | null, metadata?: Record<string, any>, createdAt?: string | null, ttlMs?: number | null, replaces?: string | null, pinned?: boolean | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: MemoryEntry };
  /** Put back an entry that was replaced. */
  "memory.restore": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: MemoryEntry };
  /** Count an owner's entries and tokens, by layer. */
  "memory.stats": { params: { app?: string | null, parent?: Parent | null, owner?: string | null }, result: MemoryStats };
  /** Serve a request's middleware until its run has ended, with all the work that has inherited it. */
  "middleware.hold": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Done };
  /** Call a model, with no tools, as a run. */
  "model.complete": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, prompt: string, system?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, output?: Record<string, any> | null }, result: AskResult };
  /** Give all that is stored for an owner. A page may be empty before the last. */
  "owner.export": { params: { owner: string, cursor?: string | null, app?: string | null, parent?: Parent | null }, result: Page_OwnerRecord_ };
  /** List owners, by name. */
  "owner.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_OwnerSummary_ };
  /** Cancel an owner's runs, and erase all that it has. */
  "owner.remove": { params: { owner: string, app?: string | null, parent?: Parent | null }, result: OwnerRemoved };
  /** Change an owner's settings, and show them. */
  "owner.update": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, timezone?: string | null }, result: Owner };
  /** Check that the daemon answers. */
  "ping": { params: { app?: string | null, parent?: Parent | null }, result: Pong };
  /** List the installed plugins. */
  "plugin.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Plugin_ };
  /** Show a process with its last snapshot. */
  "process.get": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: ProcessInfo };
  /** End a process, unless it has ended. */
  "process.kill": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: ProcessInfo };
  /** List processes, newest first. */
  "process.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, threadId?: string | null, ended?: boolean | null }, result: Page_ProcessInfo_ };
  /** Restore a suspended process. */
  "process.resume": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: ProcessInfo };
  /** From inside a process, store its snapshot. */
  "process.save": { params: { app?: string | null, parent?: Parent | null, snapshot: Snapshot }, result: Saved };
  /** From inside a tool's call, start its process. */
  "process.start": { params: { app?: string | null, parent?: Parent | null, type: string, tool: string, arguments?: Record<string, any>, snapshot: Snapshot }, result: ProcessStarted };
  /** Stop a process, and keep its state. */
  "process.suspend": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: ProcessInfo };
  /** Store a provider, and serve it on this connection. */
  "provider.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, extends?: string | null, apiKey?: string | null, defaultModel?: string | null, contextSize?: number | null, preferred?: boolean, mock?: boolean }, result: Defined };
  /** List the providers that apps have defined. */
  "provider.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Provider_ };
  /** Remove a provider, with its key. */
  "provider.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Stream a piece of a provider's reply. */
  "provider.token": { params: { app?: string | null, parent?: Parent | null, callId: string, text: string, offset: number }, result: Done };
  /** Store a document, in place of any with its source. */
  "rag.ingest": { params: { content?: string | null, source?: string | null, data?: string | null, format?: "csv" | "docx" | "epub" | "html" | "json" | "mail" | "markdown" | "pdf" | "pptx" | "rtf" | "text" | "xlsx" | null, shared?: boolean, metadata?: Record<string, any>, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Document };
  /** List an owner's documents, and the shared. */
  "rag.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Document_ };
  /** Find passages, best first. */
  "rag.query": { params: { query: string, limit?: number, source?: string | null, minSimilarity?: number | null, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Array<Passage> };
  /** Delete a document. */
  "rag.remove": { params: { source: string, shared?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Describe every method, as OpenRPC. */
  "rpc.discover": { params: { app?: string | null, parent?: Parent | null }, result: Record<string, any> };
  /** Cancel a run and its descendants, unless it has ended. */
  "run.cancel": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, keepQueued?: boolean }, result: Run };
  /** Take failed runs off the problem list, and let them expire. */
  "run.dismiss": { params: { runId?: string | null, name?: string | null, all?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Dismissed };
  /** Send a run's feed as `run.event`, and return when it ends. */
  "run.follow": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, after?: number, followId?: string | null }, result: Run };
  /** Run an agent again from one of its steps, as a new run. */
  "run.fork": { params: { runId: string, at?: string, model?: string | ModelChoice | null, instructions?: string | null, dryRun?: boolean, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Started };
  /** Show a run with its steps. */
  "run.get": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Run };
  /** List the runs held after a restore or in a loop. */
  "run.held": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Run_ };
  /** List runs, newest first. */
  "run.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, status?: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting" | null, kind?: string | null, name?: string | null, parentId?: string | null, threadId?: string | null, metadata?: Record<string, any> }, result: Page_Run_ };
  /** From inside a handler, add a line to its run's feed. */
  "run.progress": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, text: string }, result: Done };
  /** Show the request of a model call, as it was sent. */
  "run.prompt": { params: { runId: string, step?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null }, result: Prompt };
  /** Let a held run and its tree go on, or `all` of them. */
  "run.release": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, all?: boolean }, result: Released };
  /** Resume a failed or cancelled run from its recorded steps. */
  "run.retry": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Run };
  /** Send a run a signal, which is kept until it is received. */
  "run.signal": { params: { runId: string, name: string, data?: any, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** End a follower, whose call then fails as `cancelled`. */
  "run.unfollow": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, followId: string, cancelRunId?: string | null }, result: Done };
  /** Wait until a run ends, or for `timeoutMs`, then show it. */
  "run.wait": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null, timeoutMs?: number | null }, result: Run };
  /** Store a schedule. */
  "schedule.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, description?: string, goal?: string | null, agent?: string | null, workflow?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, deliverTo?: string | null, cron?: string | null, delayMs?: number | null, timezone?: string | null, misfire?: "all" | "once" | "skip", overlap?: "allow" | "queue" | "skip", idempotent?: boolean, timeoutMs?: number | null, rearm?: boolean }, result: Defined };
  /** Start a schedule's run now. */
  "schedule.fire": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Firing };
  /** List firings, newest first. */
  "schedule.history": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, name: string }, result: Page_Firing_ };
  /** List schedules. */
  "schedule.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Schedule_ };
  /** Stop a schedule until it is resumed. */
  "schedule.pause": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Schedule };
  /** The next due times of a cron line. */
  "schedule.preview": { params: { app?: string | null, parent?: Parent | null, cron: string, timezone?: string | null, after?: string | null, count?: number }, result: Array<string> };
  /** Remove a schedule. */
  "schedule.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Resume from the next due time. */
  "schedule.resume": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Schedule };
  /** Another name for `approval.decide`. */
  "shell.confirm.respond": { params: { id: string, decision: "approve" | "deny", arguments?: Record<string, any> | null, reason?: string | null, always?: boolean, by?: string | null, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Approval };
  /** List the skills, as they are on disk now. */
  "skill.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Skill_ };
  /** Read a skill, or another file in its folder. */
  "skill.read": { params: { name: string, file?: string | null, app?: string | null, parent?: Parent | null }, result: SkillText };
  /** List spend by day, owner and model, newest first. */
  "spend.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, since?: string | null }, result: Page_SpendEntry_ };
  /** Store a task handler, and serve it here. */
  "task.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, name: string, concurrency?: number | null, timeoutMs?: number | null, idempotent?: boolean, public?: boolean }, result: Defined };
  /** Add a task to the queue. Its id is a run id. */
  "task.enqueue": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, handler: string, payload?: any, maxRetries?: number, delayMs?: number }, result: Started };
  /** List tasks, newest first. */
  "task.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, status?: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting" | null, handler?: string | null }, result: Page_Run_ };
  /** Remove a task handler. Its tasks wait for another. */
  "task.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Count tasks by status, for each handler. */
  "task.stats": { params: { app?: string | null, parent?: Parent | null, owner?: string | null }, result: QueueStats };
  /** Append a message, with no answer. */
  "thread.addMessage": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, threadId: string, role: "assistant" | "system" | "user", content: string, attachments?: Array<Attachment> }, result: Done };
  /** Give the messages after `after`, or wait for one. */
  "thread.follow": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, threadId: string, after?: number, before?: number | null, limit?: number, timeoutMs?: number }, result: ThreadMessages };
  /** Show what the next ask will see. */
  "thread.getContext": { params: { threadId: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: ThreadContext };
  /** List threads, newest first. */
  "thread.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_ThreadInfo_ };
  /** List a history, oldest first, with its unfinished turns. */
  "thread.messages": { params: { threadId: string, app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Message_ };
  /** Delete a thread with its messages. */
  "thread.remove": { params: { threadId: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Hand a thread's agent a message, and return at once. */
  "thread.send": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, agent?: string | null, type?: "action" | "observation" | "query", threadId: string, instructions?: string | null, model?: string | ModelChoice | null, temperature?: number | null, maxTokens?: number | null, thinkingLevel?: "high" | "low" | "medium" | "minimal" | null, modelSettings?: ModelSettings | null, allowPartial?: boolean | null, output?: Record<string, any> | null, metadata?: Record<string, any>, timeoutMs?: number | null, dryRun?: boolean, trace?: boolean, attachments?: Array<Attachment>, middleware?: boolean, maxOutputTokens?: number | null, content: string }, result: Accepted };
  /** Make a bearer token, shown only once. */
  "token.create": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, role: "admin" | "user" | "worker", name?: string, handlers?: Array<string>, ttlMs?: number | null }, result: NewToken };
  /** List tokens, without their secrets. */
  "token.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_AccessToken_ };
  /** Remove a token, and close its connections. */
  "token.revoke": { params: { id: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Store a tool, and serve it on this connection. */
  "tool.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, name: string, description?: string, parameters?: Record<string, any> | null, requiresApproval?: boolean, hasApprovalRule?: boolean, approvalTimeoutMs?: number | null, idempotent?: boolean, timeoutMs?: number | null }, result: Defined };
  /** Call a tool as a run, under policy and approval. */
  "tool.invoke": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, name: string, arguments?: Record<string, any>, dryRun?: boolean }, result: InvokeResult };
  /** List the tools of every source. */
  "tool.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Tool_ };
  /** Remove a client's tool, or one that an agent made. */
  "tool.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Store a trigger, for events from now on. */
  "trigger.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, description?: string, goal?: string | null, agent?: string | null, workflow?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, deliverTo?: string | null, event: string, filter?: Record<string, any>, cooldownMs?: number, cooldownKey?: string | null }, result: Defined };
  /** List firings, newest first. */
  "trigger.history": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, name: string }, result: Page_Firing_ };
  /** List triggers. */
  "trigger.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Trigger_ };
  /** Remove a trigger. */
  "trigger.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Store a watcher, for changes from now on. */
  "watcher.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, name: string, description?: string, goal?: string | null, agent?: string | null, workflow?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, deliverTo?: string | null, pattern: string, cwd?: string | null, action?: string, handler?: string | null, debounceMs?: number }, result: Defined };
  /** List firings, newest first. */
  "watcher.history": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null, name: string }, result: Page_Firing_ };
  /** List watchers. */
  "watcher.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Watcher_ };
  /** Remove a watcher. */
  "watcher.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Open the gateway, and make a one-time sign-in link. */
  "web.link": { params: { app?: string | null, parent?: Parent | null, owner?: string | null }, result: Link };
  /** Check and store a workflow. */
  "workflow.define": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, hold?: boolean, id?: string | null, name?: string | null, description?: string, steps?: Array<any>, code?: string | null, output?: any, version?: number | string, public?: boolean, type?: "workflow", createdAt?: any, updatedAt?: any }, result: Defined };
  /** Show a workflow's run, step by step. */
  "workflow.get": { params: { runId: string, app?: string | null, parent?: Parent | null, owner?: string | null }, result: WorkflowInstance };
  /** List workflows. */
  "workflow.list": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, limit?: number, cursor?: string | null }, result: Page_Workflow_ };
  /** Remove a workflow. Its unfinished runs carry on. */
  "workflow.remove": { params: { name: string, app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null }, result: Done };
  /** Start a workflow and wait for its end. */
  "workflow.run": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, id: string, input?: Record<string, any>, timeoutMs?: number | null }, result: WorkflowInstance };
  /** Start a workflow and return its run's id. */
  "workflow.start": { params: { app?: string | null, parent?: Parent | null, owner?: string | null, key?: string | null, runId?: string | null, priority?: "critical" | "high" | "low" | "medium" | number, id: string, input?: Record<string, any>, timeoutMs?: number | null }, result: Started };
}

export interface Callbacks {
  /** Sent to a client with open calls, if it has `answersPings`. */
  "client.ping": { params: { app?: string | null, parent?: Parent | null }, result: void };
  /** Something for a person to read. Sent only after `client.hello`. */
  "daemon.notice": { params: { topic: string, message: string, done?: number | null, total?: number | null }, result: void };
  /** The daemon is about to exit. Sent only after `client.hello`. */
  "daemon.stopping": { params: { onPurpose: boolean }, result: void };
  /** An event that matches a subscription. */
  "event": { params: { seq: number, type: string, timestamp: string, data: any, runId: string | null, owner: string | null, causedBy: number | null, subscriptionId: string }, result: void };
  /** A subscription has ended, because it fell behind what is retained. */
  "event.lost": { params: { subscriptionId: string, message: string }, result: void };
  /** This call's result is stored, and need not be kept. */
  "handler.ack": { params: { callId: string }, result: void };
  /** Stop this call if you can. */
  "handler.cancel": { params: { callId: string }, result: void };
  /** A request: run a handler, and reply with its result. */
  "handler.invoke": { params: { kind: string, name: string, callId: string, runId: string, input: any, attempt?: number, owner: string, threadId?: string | null, metadata?: Record<string, any>, scope?: string | null }, result: void };
  /** An event of a run's feed. */
  "run.event": { params: { runId: string, followId: string | null, event: LifecycleEvent | TextEvent | ProgressEvent | ConfigEvent | TranscriptEvent | LlmCallEvent | ThoughtEvent | ToolCallEvent | ToolResultEvent | DelegationEvent | InterruptEvent | ReflectionEvent | NotificationEvent | OutputEvent | KillEvent | ErrorEvent }, result: void };
  /** A piece of a model's reply, for `intent.stream`. */
  "run.token": { params: { runId: string, token: string, step: string, offset: number }, result: void };
}
